import { digestOf, newId } from '@nythronix/kit/client/ids';
import { notice } from '@nythronix/kit/common/notice';
import { phrase, SILENCE } from '@nythronix/kit/common/phrase';
import { Alert, type ReceiveAlertsResponse } from '@nythronix/proto/chat';
import type { Actor } from '@nythronix/proto/common';
import type { Settings } from '../../../settings.ts';
import {
  type AlertHookRow,
  alertHookRows,
  type AlertRow,
  countHeldAlerts,
  findHeldKinds,
  findHeldSequences,
  findLatest,
  releaseHeldAlerts,
  saveAlerts,
} from '../../../store/integrations/alerts.ts';
import { insertInput } from '../../../store/taskInputs.ts';
import { isQueued } from '../../../store/tasks.ts';
import type { LockedChannel } from '../../log/lockedChannel.ts';
import { queueTask } from '../../tasks/taskQueue.ts';
import { alertText, kindText } from './alertText.ts';
import { judgeReport } from './judgeReport.ts';
import type { Report } from './parseAlerts.ts';

/** How many alerts a task reads whole. It gets the others as a digest. */
const MAX_INPUTS = 5;
const MAX_DIGEST_KINDS = 25;
const NO_WORKER = phrase('problem.no_worker');

/**
 * A hook and its channel, both locked. In each window of time it posts a bounded number of alerts and starts a bounded
 * number of tasks. Alerts beyond that are held, and those that still fire share the next task.
 */
export class LockedHook {
  private readonly channel: LockedChannel;
  private readonly row: AlertHookRow;
  private readonly settings: Settings;
  private readonly author: Actor;
  private readonly now: Date;

  constructor(channel: LockedChannel, row: AlertHookRow, settings: Settings) {
    this.channel = channel;
    this.now = channel.transaction.clock.now();
    this.row = { ...row };
    this.settings = settings;
    // A client that shows only names must not take it for a person of that name.
    this.author = { kind: 'ACTOR_KIND_ALERT_HOOK', id: row.id, name: `${row.name} (alert)`, operatorId: '' };
    if (this.windowEnd() <= this.now)
      Object.assign(this.row, { windowTime: this.now, windowTasks: 0, windowAlerts: 0 });
  }

  async receive(reports: Report[]): Promise<ReceiveAlertsResponse> {
    const { transaction } = this.channel;
    const identities = reports.map(({ identity }) => identity);
    const latest = new Map((await findLatest(transaction, this.row.id, identities)).map((row) => [row.identity, row]));
    const changed = new Set<AlertRow>();
    const counts = { fired: 0, repeated: 0, resolved: 0 };

    for (const report of reports) {
      const known = latest.get(report.identity);
      const verdict = judgeReport(report, known, this.now);
      if (known && verdict === 'fires') changed.add(Object.assign(known, { state: 'replaced', isHeld: false }));
      const row = known && verdict !== 'fires' ? known : this.draft(report);
      if (verdict === 'fires') await this.fire(row);
      if (verdict === 'resolves') await this.resolve(row, report);
      if (verdict === 'repeats') row.repeatCount++;
      if (verdict !== 'stale') changed.add(Object.assign(row, { reportTime: this.now }));
      latest.set(row.identity, row);
      counts[verdict === 'fires' ? 'fired' : verdict === 'resolves' ? 'resolved' : 'repeated']++;
    }
    await saveAlerts(transaction, [...changed]);
    this.row.problem = SILENCE;
    if (counts.fired > 0 || this.row.dueTime) await this.assignHeld();
    await this.save({ lastReceiveTime: this.now });
    return counts;
  }

  async releaseHeld(): Promise<void> {
    if (this.channel.row.archived) this.row.dueTime = null;
    else await this.assignHeld();
    await this.save({});
  }

  private draft(report: Report): AlertRow {
    const { id: hookId, organizationId } = this.row;
    const id = newId();
    return {
      id,
      organizationId,
      hookId,
      identity: report.identity,
      nameDigest: digestOf(report.name),
      state: 'firing',
      isHeld: true,
      sequence: 0,
      repeatCount: 0,
      reportTime: this.now,
      alert: Alert.fromPartial({ ...report, id, startTime: report.startTime ?? this.now }),
    };
  }

  private async fire(row: AlertRow): Promise<void> {
    const excess = ++this.row.windowAlerts - this.settings.NYX_ALERT_WINDOW_MESSAGES;
    if (excess <= 0) row.sequence = await this.post(row);
    if (excess === 1)
      await this.channel.append(notice('notice.alert.storm', { hook: this.row.name }), { isNotable: true });
  }

  private async resolve(row: AlertRow, { endTime }: Report): Promise<void> {
    Object.assign(row, { state: 'resolved', isHeld: false, alert: { ...row.alert, resolveTime: endTime ?? this.now } });
    if (row.sequence > 0) await this.post(row);
  }

  private async post({ alert, repeatCount, state }: AlertRow): Promise<number> {
    const entry = { author: this.author, text: alertText(alert), alert: { ...alert, repeatCount } };
    return (await this.channel.append(entry, { isNotable: state === 'firing' })).sequence;
  }

  /** Gives the held alerts to the channel's lead, or sets the time to look again. Their text picks no worker. */
  private async assignHeld(): Promise<void> {
    const { channel, row, settings, author } = this;
    const { transaction } = channel;
    const count = await countHeldAlerts(transaction, row.id);
    const nextSweep = new Date(this.now.getTime() + settings.NYX_INTEGRATION_SWEEP_SECS * 1000);
    const [lead] = await channel.members();
    if (!lead && count > 0) {
      if (!row.problem.text) row.problem = NO_WORKER;
      return this.lookAgainAt(nextSweep);
    }
    if (row.problem.text === NO_WORKER.text) row.problem = SILENCE;
    if (row.windowTasks >= settings.NYX_ALERT_WINDOW_TASKS) return this.lookAgainAt(this.windowEnd());
    if (await isQueued(transaction, { id: row.lastTaskId })) {
      return this.lookAgainAt(nextSweep);
    }
    row.dueTime = null;
    const sequences = await findHeldSequences(transaction, row.id, MAX_INPUTS);
    if (count > sequences.length) sequences.push(await this.postDigest(count));
    const [firstSequence, ...others] = sequences;
    if (!lead || firstSequence === undefined) return;
    await releaseHeldAlerts(transaction, row.id);
    row.windowTasks++;

    const taskId = await queueTask(channel, lead, { originId: newId(), firstSequence, askedBy: [author] });
    for (const sequence of others) await insertInput(transaction, taskId, sequence);
    row.lastTaskId = taskId;
    channel.transaction.audit(row.organizationId, author, {
      action: 'chat.alert_hook.fired',
      subjectId: row.id,
      channelId: row.channelId,
      details: { name: row.name, task_id: taskId, alerts: count },
    });
  }

  private async postDigest(count: number): Promise<number> {
    const kinds = await findHeldKinds(this.channel.transaction, this.row.id, MAX_DIGEST_KINDS);
    const unlisted = kinds.reduce((left, kind) => left - kind.count, count);
    const heading = notice('notice.alert.held', { hook: this.row.name, count: String(count) });
    const text = [heading.text, ...kinds.map(kindText), ...(unlisted > 0 ? [`and ${unlisted} more`] : [])].join('\n');
    return (await this.channel.append({ ...heading, text, author: this.author }, { isNotable: true })).sequence;
  }

  private lookAgainAt(time: Date): void {
    const { dueTime } = this.row;
    if (!dueTime || dueTime <= this.now) this.row.dueTime = time;
  }

  private windowEnd(): Date {
    return new Date(this.row.windowTime.getTime() + this.settings.NYX_ALERT_WINDOW_SECS * 1000);
  }

  private async save(changes: Partial<AlertHookRow>): Promise<void> {
    const { id, windowTime, windowTasks, windowAlerts, lastTaskId, dueTime, problem } = this.row;
    const counters = { windowTime, windowTasks, windowAlerts, lastTaskId, dueTime };
    await alertHookRows.update(this.channel.transaction, id, { ...counters, problem, ...changes });
    this.channel.transaction.changed(this.channel.organizationId, 'alertHooks', 'alerts');
  }
}
