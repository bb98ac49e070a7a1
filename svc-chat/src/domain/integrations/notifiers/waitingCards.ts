import type { Database } from '@nythronix/kit/service/store/database';
import { newId } from '@nythronix/kit/client/ids';
import { FOR_UPDATE } from '@nythronix/kit/service/store/rowLock';
import { Redactor } from '@nythronix/policy/redaction/redactor';
import { revealAsText } from '@nythronix/policy/reveal';
import type { Approval } from '@nythronix/proto/approval';
import { In } from 'typeorm';
import type { Settings } from '../../../settings.ts';
import { channelEntity } from '../../../store/channels.ts';
import {
  type CardSummary,
  deliveryEntity,
  notifiedCardEntity,
  notifierEntity,
} from '../../../store/integrations/notifiers.ts';
import { actionOf } from '../../log/recordText.ts';
import { DUE_TOPIC } from '../dueQueue.ts';
import { shortened } from '../shortened.ts';

const MAX_MACHINES = 5;

/** Queues one delivery for each notifier when a card begins to wait. Its revisions can come late, twice and out of order. */
export class WaitingCards {
  private readonly database: Database;
  private readonly cabinetUrl: string;

  constructor(database: Database, settings: Settings) {
    this.database = database;
    this.cabinetUrl = settings.NYX_PUBLIC_URL;
  }

  async note(organizationId: string, approval: Approval): Promise<void> {
    const { id, channelId } = approval;
    const interested = { organizationId, channelId: In(['', channelId]) };
    const isWaiting = approval.state === 'APPROVAL_STATE_PENDING';
    if (!(await this.database.manager.existsBy(notifierEntity, interested))) {
      if (!isWaiting) await this.database.manager.update(notifiedCardEntity, { organizationId, id }, { summary: null });
      return;
    }

    await this.database.transaction(async (transaction) => {
      const { manager } = transaction;
      const notifiers = await manager.find(notifierEntity, { where: interested, lock: FOR_UPDATE });
      const isKnown = await manager.existsBy(notifiedCardEntity, { id });
      const createTime = new Date();
      if (!isWaiting) {
        await manager.upsert(notifiedCardEntity, { id, organizationId, createTime, summary: null }, ['id']);
        const queued = { approvalId: id, state: 'DELIVERY_STATE_QUEUED' } as const;
        await manager.update(deliveryEntity, queued, { state: 'DELIVERY_STATE_DROPPED' });
        return;
      }
      if (isKnown) return;

      const channel = await manager.findOneBy(channelEntity, { organizationId, id: channelId });
      const summary = this.summaryOf(approval, channel?.name ?? '');
      await manager.insert(notifiedCardEntity, { id, organizationId, createTime, summary });
      for (const { id: notifierId, dueTime } of notifiers) {
        const delivery = { id: newId(), notifierId, approvalId: id, attempts: 0, problem: '', createTime };
        await manager.insert(deliveryEntity, { ...delivery, state: 'DELIVERY_STATE_QUEUED' });
        if (!dueTime) await manager.update(notifierEntity, { id: notifierId }, { dueTime: createTime });
      }
      transaction.wake(DUE_TOPIC);
    });
  }

  private summaryOf(approval: Approval, channel: string): CardSummary {
    const { id, targets, categories, twoPerson } = approval;
    return {
      id,
      url: `${this.cabinetUrl}/approvals/?id=${id}`,
      channel,
      requester: approval.requester?.name ?? '',
      machines: targets.slice(0, MAX_MACHINES).map(({ machineName }) => machineName),
      machineCount: targets.length,
      categories,
      twoPerson,
      expireTime: approval.expireTime?.toISOString(),
      command: shortened(revealAsText(redacted(actionOf(approval))), 1500),
      reason: shortened(redacted(approval.reason).replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' '), 600),
    };
  }
}

function redacted(text: string): string {
  const redactor = new Redactor();
  return Buffer.concat([redactor.push(Buffer.from(text)), redactor.end()]).toString();
}
