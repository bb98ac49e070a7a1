import type { Database } from '@nythronix/kit/service/store/database';
import { Counter } from '@nythronix/kit/client/metrics';
import { backoffMs } from '@nythronix/kit/client/retry';
import { FOR_UPDATE } from '@nythronix/kit/service/store/rowLock';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import type { DeliveryState } from '@nythronix/proto/chat';
import type { Settings } from '../../../settings.ts';
import {
  deliveryEntity,
  type DeliveryRow,
  notifiedCardEntity,
  notifierEntity,
  type NotifierRow,
} from '../../../store/integrations/notifiers.ts';
import { PRODUCT } from '../../channels/lockedChannel.ts';
import { DUE_TOPIC, isDue } from '../dueQueue.ts';
import type { Attempt, Courier } from './courier.ts';

const LONGEST_BACKOFF_MS = 60_000;
/** A replica that dies in an attempt gives its turn up after this many timeouts. */
const TURN_TIMEOUTS = 2;

const attemptsMade = new Counter({
  name: 'nyx_notification_attempts_total',
  help: 'Attempts to announce a card, by where they left the delivery: sent, queued or failed.',
  labelNames: ['state'],
});

interface Turn {
  notifier: NotifierRow;
  delivery: DeliveryRow;
}

/** Sends each notifier's queue one message at a time, at least once. Its due time is both its lock and its pace. */
export class Deliveries {
  private readonly database: Database;
  private readonly courier: Courier;
  private readonly settings: Settings;

  constructor(database: Database, courier: Courier, settings: Settings) {
    this.database = database;
    this.courier = courier;
    this.settings = settings;
  }

  async sendNext(notifierId: string, stop: AbortSignal): Promise<void> {
    const turn = await this.database.transaction((transaction) => this.takeTurn(transaction, notifierId));
    if (!turn) return;
    const { notifier, delivery } = turn;
    const card = await this.database.manager.findOneBy(notifiedCardEntity, { id: delivery.approvalId });
    const attempt = card?.summary ? await this.courier.send(notifier, delivery.id, card.summary, stop) : undefined;
    await this.database.transaction((transaction) => this.record(transaction, turn, attempt));
  }

  private async takeTurn({ manager }: Transaction, id: string): Promise<Turn | undefined> {
    const notifier = await manager.findOne(notifierEntity, { where: { id }, lock: FOR_UPDATE });
    if (!notifier || !isDue(notifier)) return undefined;
    // One that keeps failing does not stand before a new one.
    const delivery = await manager.findOne(deliveryEntity, {
      where: { notifierId: id, state: 'DELIVERY_STATE_QUEUED' },
      order: { attempts: 'ASC', id: 'ASC' },
    });
    const turnMs = TURN_TIMEOUTS * this.settings.NYX_NOTIFY_TIMEOUT_SECS * 1000;
    await manager.update(notifierEntity, { id }, { dueTime: delivery && new Date(Date.now() + turnMs) });
    return delivery ? { notifier, delivery } : undefined;
  }

  /** There was no attempt if the card had stopped waiting. */
  private async record(transaction: Transaction, { notifier, delivery }: Turn, attempt?: Attempt): Promise<void> {
    const { manager } = transaction;
    const { id, organizationId, name } = notifier;
    transaction.wake(DUE_TOPIC);
    if (!attempt) {
      await manager.update(notifierEntity, { id }, { dueTime: new Date() });
      await manager.update(deliveryEntity, { id: delivery.id }, { state: 'DELIVERY_STATE_DROPPED' });
      return;
    }

    const { failure, paceMs } = attempt;
    const attempts = delivery.attempts + 1;
    const isRetried = failure && !failure.isFinal && attempts < this.settings.NYX_NOTIFY_ATTEMPTS;
    const outcome = isRetried ? 'QUEUED' : failure ? 'FAILED' : 'SENT';
    const state: DeliveryState = `DELIVERY_STATE_${outcome}`;
    const backoff = isRetried
      ? backoffMs(attempts - 1, this.settings.NYX_NOTIFY_RETRY_SECS * 1000, LONGEST_BACKOFF_MS)
      : 0;
    const dueTime = new Date(Date.now() + Math.max(paceMs, backoff, failure?.waitMs ?? 0));
    const problem = failure?.problem ?? '';
    const moved = failure?.newAddress && this.courier.stored(failure.newAddress);
    await manager.update(notifierEntity, { id }, { dueTime, problem, ...moved });
    await manager.update(deliveryEntity, { id: delivery.id }, { state, attempts, problem });
    attemptsMade.inc({ state: outcome.toLowerCase() });

    const audit = (verb: string, details: Record<string, string>): void =>
      transaction.audit(organizationId, PRODUCT, {
        action: `chat.notifier.${verb}`,
        subjectId: id,
        details: { name, ...details },
      });
    if (moved) audit('moved', { destination: moved.destination });
    if (outcome === 'FAILED') audit('failed', { approval_id: delivery.approvalId, problem });
  }
}
