import { fromNow } from '@nythronix/kit/common/clock';
import { conflict, invalid, notFound } from '@nythronix/kit/common/errors';
import { type Page, readPage } from '@nythronix/kit/service/paging';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Wakeups } from '@nythronix/kit/service/wakeups';
import {
  type CommitRollupRequest,
  type ListSummariesRequest,
  type NoteActivityRequest,
  type Summary,
  type WatchRollupsRequest,
  WatchRollupsResponse,
} from '@nythronix/proto/memory';
import {
  findDueSummaries,
  findSummary,
  listWrittenSummaries,
  lockOrCreate,
  lockOwnSummary,
  type SummaryRow,
  updateIfUnchanged,
  updateSummary,
} from '../store/summaries.ts';
import { backlogOf } from './backlog.ts';
import { fitted, type Sources, withinBudget } from './records.ts';
import { dueTopic, type RollupQueue } from './rollupQueue.ts';
import type { Worker } from '@nythronix/proto/chat';

const DEFAULT_BUDGET_BYTES = 16_384;
/** Any one record, once shortened, fits in this. */
const MIN_BUDGET_BYTES = 1024;
const KEEP_ALIVE_MS = 15_000;
const MAX_RETRY_DOUBLINGS = 5;
/** A worker that joins an old channel does not spend tokens on all its past, which recall still searches. */
const MAX_INHERITED_ENTRIES = 1000;

interface Parts {
  queue: RollupQueue;
  wakeups: Wakeups;
  retryMs: number;
}

/** Hands due rollups to the worker, which alone has a model, and stores what it writes. */
export class Rollups {
  private readonly sources: Sources;
  private readonly parts: Parts;

  constructor(sources: Sources, parts: Parts) {
    this.sources = sources;
    this.parts = parts;
  }

  async noteActivity(organizationId: string, activity: NoteActivityRequest): Promise<void> {
    const { workerId, channelId, lastSequence } = activity;
    const subject = { organizationId, workerId, channelId, kind: 'SUMMARY_KIND_CHANNEL' } as const;
    const summary = await this.sources.database.transaction(async (transaction) => {
      const summary = await lockOrCreate(transaction, subject, Math.max(0, lastSequence - MAX_INHERITED_ENTRIES));
      if (lastSequence > summary.lastPosition) {
        await updateSummary(transaction, summary, { lastPosition: lastSequence, checkTime: transaction.clock.now() });
      }
      return summary;
    });
    this.parts.queue.schedule(summary);
  }

  /** Offers one rollup at a time: the next when the last is settled, or has taken too long. */
  async *follow(
    caller: Principal,
    { budgetBytes }: WatchRollupsRequest,
    signal: AbortSignal,
  ): AsyncGenerator<WatchRollupsResponse> {
    const { wakeups, retryMs } = this.parts;
    const budget = Math.max(MIN_BUDGET_BYTES, budgetBytes || DEFAULT_BUDGET_BYTES);
    let open: { id: string; version: number; untilMs: number } | undefined;
    let sentMs = 0;
    const nowMs = (): number => this.sources.database.clock.now().getTime();
    for await (const _ of wakeups.watch([dueTopic(caller.id)], signal, Math.min(retryMs, KEEP_ALIVE_MS))) {
      const isWriting =
        open &&
        open.untilMs > nowMs() &&
        (await findSummary(this.sources.database, { id: open.id, version: open.version }));
      const offer = isWriting ? undefined : await this.nextOffer(caller, budget);
      if (offer?.summary) open = { ...offer.summary, untilMs: nowMs() + retryMs };
      if (!offer && nowMs() - sentMs < KEEP_ALIVE_MS) continue;
      sentMs = nowMs();
      yield offer ?? WatchRollupsResponse.create();
    }
  }

  async commit(caller: Principal, { summaryId, version, throughPosition, text }: CommitRollupRequest): Promise<void> {
    await this.sources.chat.confirm(caller);
    const summary = await this.sources.database.transaction(async (transaction) => {
      transaction.changed(caller.organizationId, 'summaries');
      const owner = { organizationId: caller.organizationId, workerId: caller.id };
      const summary = await lockOwnSummary(transaction, owner, summaryId);
      if (!summary) throw notFound('memory.summary_not_found');
      const isRepeat = summary.foldedPosition === throughPosition && summary.text === text;
      if (isRepeat) return summary;
      if (summary.version !== version) {
        throw conflict('memory.stale_rollup');
      }
      if (throughPosition <= summary.foldedPosition || throughPosition > summary.offeredPosition) {
        throw invalid('request.invalid/through_position');
      }
      await updateSummary(transaction, summary, {
        ...foldedThrough(summary, throughPosition, transaction.clock.now()),
        text,
        updateTime: transaction.clock.now(),
      });
      transaction.wake(dueTopic(caller.id));
      return summary;
    });
    this.parts.queue.schedule(summary);
  }

  list(organizationId: string, request: ListSummariesRequest): Promise<Page<Summary>> {
    const { database } = this.sources;
    return readPage<Summary>(request, {
      async read(cursor, take) {
        const owner = { organizationId, workerId: request.workerId };
        return (await listWrittenSummaries(database, owner, cursor ?? '', take)).map(describeSummary);
      },
      cursorOf: ({ id }) => id,
      bytesOf: ({ text }) => Buffer.byteLength(text),
    });
  }

  private async nextOffer(caller: Principal, budgetBytes: number): Promise<WatchRollupsResponse | undefined> {
    const { database } = this.sources;
    const due = await findDueSummaries(database, { organizationId: caller.organizationId, workerId: caller.id });
    if (due.length === 0) return undefined;
    const { channelIds, worker } = await this.sources.chat.confirm(caller);
    for (const summary of due) {
      if (summary.channelId === '' || channelIds.includes(summary.channelId)) {
        const offer = await this.offer(summary, budgetBytes, worker);
        if (offer) return offer;
      } else {
        // The worker has left that channel. If it comes back, its next activity there makes the rollup due again.
        await updateIfUnchanged(database, { id: summary.id }, { offerTime: null, offerCount: 0 });
      }
    }
    return undefined;
  }

  /** The records are read after the version, so a mask or a correction that they miss voids the rollup. */
  private async offer(
    summary: SummaryRow,
    budgetBytes: number,
    reader?: Worker,
  ): Promise<WatchRollupsResponse | undefined> {
    const { database } = this.sources;
    const { id, version, offerCount } = summary;
    const backlog = await backlogOf(this.sources, summary, reader);
    const records = withinBudget(backlog.records, budgetBytes);
    const throughPosition = (backlog.positions[records.length] ?? backlog.endPosition + 1) - 1;
    if (records.length === 0) {
      const passed = foldedThrough(summary, throughPosition, database.clock.now());
      await updateIfUnchanged(database, { id, version }, passed);
      this.parts.queue.schedule({ id, ...passed });
      return undefined;
    }
    const isOffered = await updateIfUnchanged(
      database,
      { id, version, offerCount },
      {
        offeredPosition: Math.max(summary.offeredPosition, throughPosition),
        offerCount: offerCount + 1,
        offerTime: fromNow(database.clock, this.parts.retryMs * 2 ** Math.min(offerCount, MAX_RETRY_DOUBLINGS)),
      },
    );
    // A summary that a larger model wrote must not overflow a smaller one on every try.
    const text = fitted(summary.text, Math.floor(budgetBytes / 2));
    return isOffered ? { summary: describeSummary({ ...summary, text }), records, throughPosition } : undefined;
  }
}

type Progress = Pick<SummaryRow, 'version' | 'foldedPosition' | 'checkTime' | 'offerTime' | 'offerCount'>;

function foldedThrough({ version }: SummaryRow, foldedPosition: number, now: Date): Progress {
  return { version: version + 1, foldedPosition, checkTime: now, offerTime: null, offerCount: 0 };
}

function describeSummary({ id, kind, channelId, text, version, updateTime }: SummaryRow): Summary {
  return { id, kind, channelId, text, version, updateTime };
}
