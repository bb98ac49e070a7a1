import { isDeepStrictEqual } from 'node:util';
import { newId } from '@nythronix/kit/client/ids';
import { hostOf } from '@nythronix/kit/common/alerts';
import { notFound } from '@nythronix/kit/common/errors';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import type { Message } from '@nythronix/proto/chat';
import type { Actor } from '@nythronix/proto/common';
import type { LogAddress } from '../../store/messages.ts';
import {
  findThread,
  insertThread,
  insertThreadEntry,
  type ThreadRow,
  updateThread,
} from '../../store/threads/threads.ts';

const MAX_MACHINES = 20;
const MAX_MACHINE_NAME_LENGTH = 256;

/** The threads that one transaction touches under their channel's lock. Change a row in place, and `save` stores it. */
export class LockedThreads {
  private readonly transaction: Transaction;
  private readonly log: LogAddress;
  private readonly loaded = new Map<string, { row: ThreadRow; stored: ThreadRow }>();

  constructor(transaction: Transaction, log: LogAddress) {
    this.transaction = transaction;
    this.log = log;
  }

  /** The caller appends its first entry. */
  async start(startedBy: Actor, fields: Partial<ThreadRow> = {}): Promise<ThreadRow> {
    const now = this.transaction.clock.now();
    const row: ThreadRow = {
      id: newId(),
      organizationId: this.log.organizationId,
      channelId: this.log.channelId,
      starterId: startedBy.id,
      startedBy,
      workerId: '',
      firstSequence: 0,
      lastSequence: 0,
      sourceSequence: 0,
      titleSequence: 0,
      conclusionSequence: 0,
      outcome: 'TASK_STATE_UNSPECIFIED',
      machineNames: [],
      isCritical: false,
      isHeld: false,
      isAttended: false,
      owner: null,
      resolvedBy: null,
      resolveTime: null,
      createTime: now,
      changeTime: now,
      ...fields,
    };
    await insertThread(this.transaction, row);
    return this.keep(row);
  }

  async get(id: string): Promise<ThreadRow> {
    const known = this.loaded.get(id);
    if (known) return known.row;
    const row = await findThread(this.transaction, this.log.organizationId, id);
    if (row?.channelId !== this.log.channelId) throw notFound('thread.not_found');
    return this.keep(row);
  }

  /** Files an entry of the log under its thread. */
  async addEntry(message: Message, isNotable: boolean): Promise<void> {
    const thread = await this.get(message.threadId);
    await insertThreadEntry(this.transaction, message, isNotable);
    thread.firstSequence ||= message.sequence;
    thread.titleSequence ||= message.sequence;
    thread.lastSequence = message.sequence;
    thread.changeTime = this.transaction.clock.now();
    const named = machinesIn(message).filter((name) => name !== '' && name.length <= MAX_MACHINE_NAME_LENGTH);
    thread.machineNames = [...new Set([...thread.machineNames, ...named])].slice(0, MAX_MACHINES);
  }

  async save(): Promise<void> {
    for (const { row, stored } of this.loaded.values()) {
      if (!isDeepStrictEqual({ ...row }, stored)) await updateThread(this.transaction, row);
      Object.assign(stored, row);
    }
    if (this.loaded.size > 0) this.transaction.changed(this.log.organizationId, 'threads');
  }

  private keep(row: ThreadRow): ThreadRow {
    this.loaded.set(row.id, { row, stored: { ...row } });
    return row;
  }
}

function machinesIn({ alert, approval, execution, fleetRun }: Message): string[] {
  if (alert) return [hostOf(alert)];
  if (approval) return approval.targets.map(({ machineName }) => machineName);
  if (fleetRun) return fleetRun.groups.flatMap(({ machineNames }) => machineNames);
  return execution && execution.machineId ? [execution.machineName] : [];
}
