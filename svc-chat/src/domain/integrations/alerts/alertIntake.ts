import type { Database } from '@nythronix/kit/service/store/database';
import { NyxError, unauthenticated } from '@nythronix/kit/common/errors';
import { digestOf } from '@nythronix/kit/client/ids';
import { Counter } from '@nythronix/kit/client/metrics';
import { FOR_UPDATE } from '@nythronix/kit/service/store/rowLock';
import type { ConfirmAlertHookRequest, ReceiveAlertsRequest, ReceiveAlertsResponse } from '@nythronix/proto/chat';
import type { Settings } from '../../../settings.ts';
import { alertHookRows } from '../../../store/integrations/alerts.ts';
import { inChannel } from '../../log/inChannel.ts';
import { requireActive } from '../../log/lockedChannel.ts';
import { isDue } from '../dueQueue.ts';
import { alertHookCatalog } from './alertHooks.ts';
import { LockedHook } from './lockedHook.ts';
import { parseAlerts } from './parseAlerts.ts';

const receivedAlerts = new Counter({
  name: 'nyx_alerts_received_total',
  help: 'Alerts that hooks took, by what they meant: fired, repeated or resolved.',
  labelNames: ['outcome'],
});

/** Takes what monitoring systems send. */
export class AlertIntake {
  private readonly database: Database;
  private readonly settings: Settings;

  constructor(database: Database, settings: Settings) {
    this.database = database;
    this.settings = settings;
  }

  /** Returns the hook's organization. A wrong id and a wrong secret look alike. */
  async confirm({ alertHookId: id, secret }: ConfirmAlertHookRequest): Promise<string> {
    const hook = await alertHookRows.findById(this.database, id);
    if (hook?.secretHash !== digestOf(secret)) throw unauthenticated('auth.invalid/hook');
    return hook.organizationId;
  }

  async receive(organizationId: string, { alertHookId, body }: ReceiveAlertsRequest): Promise<ReceiveAlertsResponse> {
    const { database, settings } = this;
    const { id, channelId } = await alertHookCatalog.get(database, organizationId, alertHookId);
    try {
      const reports = parseAlerts(body);
      const counts = await inChannel(database, organizationId, channelId, async (channel) => {
        requireActive(channel.row);
        const row = await alertHookCatalog.lock(channel.transaction, organizationId, id);
        return new LockedHook(channel, row, settings).receive(reports);
      });
      for (const [outcome, count] of Object.entries(counts)) receivedAlerts.inc({ outcome }, Number(count));
      return counts;
    } catch (error) {
      // The sender's log is seldom read.
      if (error instanceof NyxError) {
        await alertHookRows.update(database, id, { lastReceiveTime: database.clock.now(), problem: error.phrase });
        database.changed(organizationId, 'alertHooks');
      }
      throw error;
    }
  }

  async releaseHeld(id: string): Promise<void> {
    const hook = await alertHookRows.findById(this.database, id);
    if (!hook) return;
    await inChannel(this.database, hook.organizationId, hook.channelId, async (channel) => {
      const row = await alertHookRows.findById(channel.transaction, id, FOR_UPDATE);
      if (row && isDue(row, this.database.clock)) await new LockedHook(channel, row, this.settings).releaseHeld();
    });
  }
}
