import type { Caller } from '@nythronix/kit/service/serve';
import type { WorkerServiceImplementation } from '@nythronix/proto/chat';
import { updateWorker } from '../domain/channels/updateWorker.ts';
import type { Domain } from './domain.ts';

export function workerHandlers({
  database,
  workers,
  presets,
  tokenLedger,
  supervision,
}: Domain): WorkerServiceImplementation<Caller> {
  return {
    async createWorker(request, { principal }) {
      return { worker: await workers.create(principal, request) };
    },
    async listWorkers(request, { principal }) {
      const { items, nextPageToken } = await workers.list(principal.organizationId, request);
      return { workers: items, nextPageToken };
    },
    async getWorker({ worker }, { principal }) {
      return { worker: await workers.get(principal.organizationId, worker) };
    },
    async updateWorker(request, { principal }) {
      return { worker: await database.transaction((transaction) => updateWorker(transaction, principal, request)) };
    },
    async setDesiredState(request, { principal }) {
      return { worker: await workers.setDesiredState(principal, request) };
    },
    async getTokenUse(request, { principal }) {
      return { days: await tokenLedger.history(principal.organizationId, request) };
    },
    async listPresets(request, { principal }) {
      const { items, nextPageToken } = await presets.list(principal.organizationId, request);
      return { presets: items, nextPageToken };
    },
    async savePreset(request, { principal }) {
      return { preset: await presets.save(principal, request) };
    },
    async deletePreset({ presetId }, { principal }) {
      await presets.delete(principal, presetId);
      return {};
    },
    async getSupervisorStatus() {
      return { lastPollTime: await supervision.lastPollTime() };
    },
  };
}
