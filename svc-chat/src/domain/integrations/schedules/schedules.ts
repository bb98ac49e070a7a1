import type { Database } from '@nythronix/kit/service/store/database';
import { forbidden, invalid } from '@nythronix/kit/common/errors';
import type { Page, PageRequest } from '@nythronix/kit/service/paging';
import { actorOf, type Principal } from '@nythronix/kit/service/principal';
import { FOR_UPDATE } from '@nythronix/kit/service/store/rowLock';
import type { CreateScheduleRequest, Schedule, UpdateScheduleRequest } from '@nythronix/proto/chat';
import { MoreThan } from 'typeorm';
import { readTimeZone, scheduleEntity, type ScheduleRow } from '../../../store/integrations/schedules.ts';
import { DUE_TOPIC } from '../dueQueue.ts';
import { IntegrationCatalog, type WithChannel } from '../integrationCatalog.ts';
import { cronOf, nextTime } from './cron.ts';

const catalog = new IntegrationCatalog('schedule', scheduleEntity, 500);

export class Schedules {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  create(caller: Principal, request: CreateScheduleRequest): Promise<Schedule> {
    const [cron, words] = [cronOf(request.cron), wordsOf(caller, request.text)];
    return this.database.transaction(async (transaction) => {
      const { manager } = transaction;
      const timeZone = await readTimeZone(manager, caller.organizationId);
      let row = await catalog.madeBy(manager, caller, request);
      if (!row) {
        const draft = await catalog.draftInChannel(manager, caller, request);
        const dueTime = nextTime(cron, timeZone, new Date());
        row = { ...draft, ...words, cron, dueTime, lastTime: null, lastMessageId: '' };
        await manager.insert(scheduleEntity, row);
        catalog.audit(transaction, caller, 'created', row, { cron, text: row.text });
        transaction.wake(DUE_TOPIC);
      }
      return describe(await catalog.withChannel(manager, row), timeZone);
    });
  }

  async list(organizationId: string, request: PageRequest): Promise<Page<Schedule>> {
    const { manager } = this.database;
    const timeZone = await readTimeZone(manager, organizationId);
    const page = await catalog.list(manager, organizationId, request);
    return { ...page, items: page.items.map((row) => describe(row, timeZone)) };
  }

  update(caller: Principal, request: UpdateScheduleRequest): Promise<Schedule> {
    const newCron = request.cron === undefined ? undefined : cronOf(request.cron);
    const words = request.text === undefined ? undefined : wordsOf(caller, request.text);
    return this.database.transaction(async (transaction) => {
      const { manager } = transaction;
      const old = await catalog.lock(manager, caller.organizationId, request.schedule);
      const timeZone = await readTimeZone(manager, caller.organizationId);
      const cron = newCron ?? old.cron;
      const paused = request.paused ?? old.dueTime === null;
      const keptTime = cron === old.cron ? old.dueTime : null;
      const dueTime = paused ? null : (keptTime ?? nextTime(cron, timeZone, new Date()));
      const changes = { cron, dueTime, ...(words?.text !== old.text && words) };
      const row = { ...old, ...changes };
      await manager.update(scheduleEntity, { id: row.id }, changes);
      catalog.audit(transaction, caller, 'updated', row, { cron: newCron, text: words?.text, paused: request.paused });
      transaction.wake(DUE_TOPIC);
      return describe(await catalog.withChannel(manager, row), timeZone);
    });
  }

  async delete(caller: Principal, reference: string): Promise<void> {
    await this.database.transaction((transaction) => catalog.remove(transaction, caller, reference));
  }

  /** Moves the coming times to the organization's present time zone. What is due already still fires. */
  async followTimeZone(organizationId: string): Promise<void> {
    await this.database.transaction(async ({ manager }) => {
      const now = new Date();
      const rows = await manager.find(scheduleEntity, {
        where: { organizationId, dueTime: MoreThan(now) },
        lock: FOR_UPDATE,
      });
      const timeZone = await readTimeZone(manager, organizationId);
      for (const { id, cron } of rows)
        await manager.update(scheduleEntity, { id }, { dueTime: nextTime(cron, timeZone, now) });
    });
  }
}

function wordsOf(caller: Principal, typed: string): Pick<ScheduleRow, 'text' | 'author'> {
  if (caller.kind === 'ACTOR_KIND_API_KEY' && !caller.scopes?.includes('chat')) {
    throw forbidden('auth.forbidden', "A schedule's text is a message, so this takes a key with the scope chat too.");
  }
  const text = typed.trim().replaceAll('\r\n', '\n');
  if (text === '') throw invalid('request.invalid', 'A schedule needs a text.');
  if (/^\/run(\s|$)/i.test(text)) {
    throw invalid('schedule.invalid', 'A schedule cannot use /run. Ask in words, and a worker runs the commands.');
  }
  return { text, author: actorOf(caller) };
}

function describe(row: WithChannel<ScheduleRow>, timeZone: string): Schedule {
  const { id, name, channelId, channelName, cron, text, author, problem, dueTime, lastTime } = row;
  const times = { paused: dueTime === null, nextTime: dueTime ?? undefined, lastTime: lastTime ?? undefined };
  return { id, name, channelId, channelName, cron, text, author, problem, timeZone, ...times };
}
