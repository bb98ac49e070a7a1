import { newId } from '@nythronix/kit/client/ids';
import type { Logger } from '@nythronix/kit/client/log';
import { pause, type Running } from '@nythronix/kit/client/running';
import { fromNow } from '@nythronix/kit/common/clock';
import { ALL_COLLECTIONS } from '@nythronix/kit/common/collections';
import { refused } from '@nythronix/kit/common/errors';
import { Masker } from '@nythronix/kit/service/masker';
import type { Platform } from '@nythronix/kit/service/platform';
import type { Principal } from '@nythronix/kit/service/principal';
import { Sealer } from '@nythronix/kit/service/sealer';
import type { Row } from '@nythronix/kit/service/store/maskedTables';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import { ApprovalInternalServiceDefinition } from '@nythronix/proto/approval';
import { AuditInternalServiceDefinition } from '@nythronix/proto/audit';
import { ChatInternalServiceDefinition } from '@nythronix/proto/chat';
import { MaskStep } from '@nythronix/proto/common';
import { ExecInternalServiceDefinition } from '@nythronix/proto/exec';
import { type Masking, MemoryInternalServiceDefinition } from '@nythronix/proto/memory';
import { reviseCredentials } from '../store/credentials.ts';
import { maskedTables } from '../store/maskedTables.ts';
import {
  findDueMasking,
  getMasking,
  insertMasking,
  latestMaskings,
  type MaskingRow,
  reviseMasking,
} from '../store/maskings.ts';

const MASK = '[masked]';
const MIN_LENGTH = 6;
const LISTED = 20;
const TOPIC = 'maskings';
/** After this long, a step that failed, or whose replica died, is taken again. */
const LEASE_MS = 10_000;
const STEP_TIMEOUT_MS = 120_000;
/** A small organization's caller gets the final count. */
const ANSWER_WAIT_MS = 5000;
/** The rest after a step, as a multiple of its time. It leaves the database to those who read. */
const REST_FACTOR = 2;

/**
 * Notes come before the workers that chat restarts, which would load them. Chat comes before cards, since a withdrawn
 * card would send a worker on with the text. Chat and memory come again for what the others sent them meanwhile, and
 * all of them write to the audit log.
 */
const PARTS = ['memory', 'chat', 'approval', 'exec', 'identity', 'chat', 'memory', 'audit'] as const;

type TakeStep = (
  request: { text: string; mask: string; step: MaskStep },
  options: { organizationId: string; timeoutMs: number; signal: AbortSignal },
) => Promise<{ step?: MaskStep }>;

/** Leads each masking through every service, a step at a time. The secret is kept sealed, and only until the end. */
export class Maskings implements Running {
  private readonly platform: Platform;
  private readonly sealer: Sealer;
  private readonly log: Logger;
  private readonly services: Record<(typeof PARTS)[number], TakeStep>;
  private readonly stopping = new AbortController();
  private readonly working: Promise<void>;

  constructor(platform: Platform, meshSecret: string, log: Logger) {
    const { mesh, database } = platform;
    const own = new Masker(database, maskedTables, { masked: { identity_accounts: reviseSessions } });
    this.platform = platform;
    this.sealer = new Sealer(meshSecret, 'maskings');
    this.log = log;
    this.services = {
      memory: mesh.client(MemoryInternalServiceDefinition).maskText,
      chat: mesh.client(ChatInternalServiceDefinition).maskText,
      approval: mesh.client(ApprovalInternalServiceDefinition).maskText,
      exec: mesh.client(ExecInternalServiceDefinition).maskText,
      audit: mesh.client(AuditInternalServiceDefinition).maskText,
      identity: (request, { organizationId }) => own.answer(organizationId, request),
    };
    this.working = this.work();
  }

  async start(caller: Principal, typed: string): Promise<Masking> {
    const { organizationId } = caller;
    const { database, clock } = this.platform;
    const text = typed.trim();
    if (text.length < MIN_LENGTH) throw refused('request.invalid/short_mask', { least: MIN_LENGTH });
    if (MASK.includes(text)) throw refused('request.invalid/secret_is_mask');
    const row: MaskingRow = {
      id: newId(),
      organizationId,
      sealedText: this.sealer.seal(text),
      part: 0,
      stepCursor: '',
      searchedCount: 0,
      placeCount: 0,
      revision: 0,
      createTime: clock.now(),
      dueTime: clock.now(),
    };
    await database.transaction(async (transaction) => {
      await insertMasking(transaction, row);
      transaction.audit(organizationId, caller, { action: 'memory.secret.masked', subjectId: row.id });
      transaction.changed(organizationId, 'maskings');
      transaction.wake(TOPIC);
    });
    return describe(row);
  }

  /** Waits a little for the end, and for as long as it takes to mask messages and notes. */
  async awaitMessages(id: string, signal: AbortSignal): Promise<Masking> {
    const { database, clock } = this.platform;
    const until = fromNow(clock, ANSWER_WAIT_MS);
    for (; ; await pause(100, signal)) {
      signal.throwIfAborted();
      const row = await getMasking(database, id);
      if (!row.dueTime || (row.part > PARTS.indexOf('chat') && clock.now() > until)) return describe(row);
    }
  }

  async list(organizationId: string): Promise<Masking[]> {
    return (await latestMaskings(this.platform.database, organizationId, LISTED)).map(describe);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.working;
  }

  private async work(): Promise<void> {
    const { signal } = this.stopping;
    for await (const _ of this.platform.wakeups.watch([TOPIC], signal)) {
      try {
        while (!signal.aborted && (await this.advance(signal)));
      } catch (error) {
        // A database error carries its statement's values, and so the secret.
        const { name, code } = error as Error & { code?: unknown };
        if (!signal.aborted) this.log.warn({ name, code }, 'a step of a masking will be taken again');
      }
    }
  }

  /** False if none is due. */
  private async advance(signal: AbortSignal): Promise<boolean> {
    const { database, clock } = this.platform;
    const due = await findDueMasking(database);
    if (!due) return false;
    const row = await reviseMasking(database, due, { dueTime: fromNow(clock, LEASE_MS) });
    if (!row) return true;
    const { organizationId } = row;
    const text = this.sealer.open(row.sealedText);
    if (text === undefined) {
      this.log.error({ maskingId: row.id }, 'a masking was sealed under another NYX_MESH_SECRET; ask for it again');
      await reviseMasking(database, row, { sealedText: '', dueTime: null });
      database.changed(organizationId, 'maskings');
      return true;
    }

    const startMs = performance.now();
    const { step = MaskStep.create() } = await this.services[PARTS[row.part]!](
      { text, mask: MASK, step: MaskStep.create({ cursor: row.stepCursor }) },
      { organizationId, timeoutMs: STEP_TIMEOUT_MS, signal },
    );
    if (!step.finished) await pause(Math.min(REST_FACTOR * (performance.now() - startMs), LEASE_MS / 2), signal);

    const part = row.part + Number(step.finished);
    await reviseMasking(database, row, {
      part,
      stepCursor: step.cursor,
      searchedCount: row.searchedCount + step.searchedCount,
      placeCount: row.placeCount + step.placeCount,
      ...(part < PARTS.length ? { dueTime: clock.now() } : { dueTime: null, sealedText: '' }),
    });
    database.changed(organizationId, 'maskings');
    if (step.finished && row.placeCount > 0) database.changed(organizationId, ...ALL_COLLECTIONS);
    return true;
  }
}

/** A session's principal carries the person's name, and would write it again. */
async function reviseSessions(transaction: Transaction, _organizationId: string, accounts: Row[]): Promise<void> {
  for (const { id } of accounts) await reviseCredentials(transaction, { kinds: ['session'], subjectId: String(id) });
}

function describe({ id, part, dueTime, searchedCount, placeCount, createTime }: MaskingRow): Masking {
  const ended = part < PARTS.length ? 'MASKING_STATE_FAILED' : 'MASKING_STATE_FINISHED';
  const state = dueTime ? 'MASKING_STATE_RUNNING' : ended;
  return { id, state, partsDone: part, partCount: PARTS.length, searchedCount, placeCount, createTime };
}
