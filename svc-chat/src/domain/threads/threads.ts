import { addMs } from '@nythronix/kit/common/clock';
import { notFound } from '@nythronix/kit/common/errors';
import { type Page, readPage } from '@nythronix/kit/service/paging';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Database } from '@nythronix/kit/service/store/database';
import type {
  ControlThreadRequest,
  GetOverviewResponse,
  GetThreadResponse,
  ListThreadsRequest,
  MarkThreadReadRequest,
  Thread,
} from '@nythronix/proto/chat';
import { findThreadAlerts } from '../../store/integrations/alerts.ts';
import { advanceThreadMark, findVisit, saveVisit } from '../../store/threads/readMarks.ts';
import {
  findOpenThreads,
  findResolvedThreads,
  findThread,
  listThreads,
  type ThreadRow,
} from '../../store/threads/threads.ts';
import { inChannel } from '../log/inChannel.ts';
import { channelCatalog, requireActive } from '../log/lockedChannel.ts';
import { describeThreads } from './describeThreads.ts';
import { applyThreadControl } from './threadControls.ts';

const MAX_ALERTS = 100;
const MAX_IN_OVERVIEW = 200;
const FIRST_VISIT_REACH_MS = 86_400_000;
/** Coming back within this time continues a visit, so that opening a thread does not clear what was new. */
const SAME_VISIT_MS = 15 * 60_000;

/** Threads, as operators see and manage them. */
export class Threads {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  async list(caller: Principal, request: ListThreadsRequest): Promise<Page<Thread>> {
    const { database } = this;
    const { organizationId } = caller;
    const channel = request.channel ? await channelCatalog.get(database, organizationId, request.channel) : undefined;
    const filter = { organizationId, channelId: channel?.id, ids: request.threadIds, openOnly: request.openOnly };
    const page = await readPage<ThreadRow>(request, {
      read: (beforeId, limit) => listThreads(database, filter, beforeId, limit),
      cursorOf: ({ id }) => id,
    });
    return { ...page, items: await this.describe(caller, page.items) };
  }

  async get(caller: Principal, id: string): Promise<GetThreadResponse> {
    const row = await this.find(caller, id);
    const [[thread], alerts] = await Promise.all([
      this.describe(caller, [row]),
      findThreadAlerts(this.database, row.id, MAX_ALERTS),
    ]);
    return { thread, alerts: alerts.map(({ alert, repeatCount }) => ({ ...alert, repeatCount })) };
  }

  async control(caller: Principal, { threadId, control }: ControlThreadRequest): Promise<Thread | undefined> {
    const { id, channelId } = await this.find(caller, threadId);
    const row = await inChannel(this.database, caller.organizationId, channelId, async (channel) => {
      requireActive(channel.row);
      const thread = await channel.threads.get(id);
      await applyThreadControl(channel, caller, thread, control);
      return thread;
    });
    return (await this.describe(caller, [row]))[0];
  }

  async markRead(caller: Principal, { threadId, sequence }: MarkThreadReadRequest): Promise<void> {
    const { id, lastSequence } = await this.find(caller, threadId);
    const mark = { operatorId: caller.id, threadId: id, sequence: Math.min(sequence, lastSequence) };
    await advanceThreadMark(this.database, mark);
  }

  async overview(caller: Principal): Promise<GetOverviewResponse> {
    const { database } = this;
    const readTime = database.clock.now();
    const lastVisitTime = await this.lastVisitTime(caller, readTime);
    const since = lastVisitTime ?? addMs(readTime, -FIRST_VISIT_REACH_MS);
    const lists = await Promise.all([
      findOpenThreads(database, caller.organizationId, MAX_IN_OVERVIEW + 1),
      findResolvedThreads(database, caller.organizationId, since, MAX_IN_OVERVIEW + 1),
    ]);
    const [open = [], resolved = []] = await Promise.all(
      lists.map((rows) => this.describe(caller, rows.slice(0, MAX_IN_OVERVIEW))),
    );
    return { open, resolved, truncated: lists.some(({ length }) => length > MAX_IN_OVERVIEW), lastVisitTime, readTime };
  }

  async markOverviewSeen(caller: Principal, readTime: Date | undefined): Promise<void> {
    const now = this.database.clock.now();
    const time = readTime && readTime < now && readTime.getTime() > 0 ? readTime : now;
    await saveVisit(this.database, caller.id, { time, previousTime: (await this.lastVisitTime(caller, time)) ?? null });
  }

  private async lastVisitTime(caller: Principal, now: Date): Promise<Date | undefined> {
    const visit = await findVisit(this.database, caller.id);
    return visit && addMs(visit.time, SAME_VISIT_MS) > now ? (visit.previousTime ?? undefined) : visit?.time;
  }

  private async find({ organizationId }: Principal, id: string): Promise<ThreadRow> {
    const row = await findThread(this.database, organizationId, threadIdOf(id));
    if (!row) throw notFound('thread.not_found');
    return row;
  }

  private describe(caller: Principal, rows: ThreadRow[]): Promise<Thread[]> {
    return describeThreads(this.database, rows, caller.kind === 'ACTOR_KIND_OPERATOR' ? caller.id : undefined);
  }
}

/** An id as somebody pasted it. */
export function threadIdOf(typed: string): string {
  return typed.trim().toLowerCase();
}
