import type { Caller } from '@nythronix/kit/service/serve';
import type { AlertIntakeServiceImplementation, IntegrationServiceImplementation } from '@nythronix/proto/chat';
import type { Integrations } from '../domain/integrations/integrations.ts';

export function integrationHandlers(integrations: Integrations): IntegrationServiceImplementation<Caller> {
  const { alertHooks, schedules, notifiers } = integrations;
  return {
    createAlertHook(request, { principal }) {
      return alertHooks.create(principal, request);
    },
    async listAlertHooks(request, { principal }) {
      const { items, nextPageToken } = await alertHooks.list(principal.organizationId, request);
      return { alertHooks: items, nextPageToken };
    },
    async deleteAlertHook({ alertHook }, { principal }) {
      await alertHooks.delete(principal, alertHook);
      return {};
    },
    async listAlerts(request, { principal }) {
      const { items, nextPageToken } = await alertHooks.listAlerts(principal.organizationId, request);
      return { alerts: items, nextPageToken };
    },
    async createSchedule(request, { principal }) {
      return { schedule: await schedules.create(principal, request) };
    },
    async listSchedules(request, { principal }) {
      const { items, nextPageToken } = await schedules.list(principal.organizationId, request);
      return { schedules: items, nextPageToken };
    },
    async updateSchedule(request, { principal }) {
      return { schedule: await schedules.update(principal, request) };
    },
    async deleteSchedule({ schedule }, { principal }) {
      await schedules.delete(principal, schedule);
      return {};
    },
    createNotifier(request, { principal }) {
      return notifiers.create(principal, request);
    },
    async listNotifiers(request, { principal }) {
      const { items, nextPageToken } = await notifiers.list(principal.organizationId, request);
      return { notifiers: items, nextPageToken };
    },
    async deleteNotifier({ notifier }, { principal }) {
      await notifiers.delete(principal, notifier);
      return {};
    },
    async testNotifier({ notifier }, { principal }) {
      return { delivery: await notifiers.test(principal, notifier) };
    },
    async listDeliveries(request, { principal }) {
      const { items, nextPageToken } = await notifiers.listDeliveries(principal.organizationId, request);
      return { deliveries: items, nextPageToken };
    },
  };
}

export function alertIntakeHandlers({ alertIntake }: Integrations): AlertIntakeServiceImplementation<Caller> {
  return {
    async confirmAlertHook(request) {
      return { organizationId: await alertIntake.confirm(request) };
    },
    receiveAlerts(request, { principal }) {
      return alertIntake.receive(principal.organizationId, request);
    },
  };
}
