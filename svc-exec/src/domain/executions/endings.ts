import { createHash } from 'node:crypto';
import type { Database } from '@nythronix/kit/database';
import type { NyxError } from '@nythronix/kit/errors';
import { Counter } from '@nythronix/kit/metrics';
import type { Transaction } from '@nythronix/kit/transaction';
import { ExecInternalServiceDefinition, type Execution, type Outcome } from '@nythronix/proto/exec';
import { type ExecutionKey, lockExecution, type StoredExecution, updateExecution } from '../../store/executions.ts';
import { saveFinding } from '../../store/findings.ts';
import { auditEnd } from './auditExecution.ts';
import type { Progress } from './progress.ts';
import { trace } from './records.ts';

/** It ran, it never started, or nobody knows. */
export type End = { outcome: Outcome } | { refusal: NyxError; categories?: string[] } | { lost: string };
type Decide = (execution: StoredExecution, transaction: Transaction) => End | undefined | Promise<End | undefined>;

const NO_OUTPUT = { stdout: new Uint8Array(), stderr: new Uint8Array() };

const endCount = new Counter({
  name: 'nyx_exec_executions_total',
  help: 'Executions that ended, by kind (read, change or skill) and state.',
  labelNames: ['kind', 'state'],
});

/** The one way in which an execution ends: stored, audited and traced together. */
export class Endings {
  private readonly database: Database;
  private readonly progress: Progress;

  constructor(database: Database, progress: Progress) {
    this.database = database;
    this.progress = progress;
  }

  /** `decide` sees the execution under its lock, and returns nothing to leave it. Returns it as it then is. */
  async end(key: ExecutionKey, decide: Decide): Promise<StoredExecution | null> {
    const { stored, whole } = await this.database.transaction(async (transaction) => {
      const stored = await lockExecution(transaction.manager, key);
      const end = stored && (await decide(stored, transaction));
      return stored && end ? store(transaction, stored, end) : { stored, whole: undefined };
    });
    if (stored && whole) {
      const kind = whole.skillCall ? 'skill' : whole.approvalId ? 'change' : 'read';
      endCount.inc({ kind, state: whole.state.replace('EXECUTION_STATE_', '').toLowerCase() });
      this.progress.ended(stored, whole);
    }
    return stored;
  }
}

/** The ended execution with all its output, and what of it may be kept. */
export function ended(
  { record }: StoredExecution,
  end: End,
): {
  whole: Execution;
  kept: Execution;
  change: Pick<StoredExecution, 'record' | 'start' | 'errorStatus' | 'resultKey' | 'succeeded'>;
} {
  const whole: Execution = {
    ...record,
    revision: record.revision + 1,
    errorCode: '',
    errorMessage: '',
    ...fieldsOf(end),
  };
  const { outcome } = whole;
  const kept = outcome && record.outputWithheld ? { ...whole, outcome: withheld(outcome) } : whole;
  const change = {
    record: { ...kept, outcome: kept.outcome && { ...kept.outcome, ...NO_OUTPUT } },
    start: null,
    errorStatus: 'refusal' in end ? end.refusal.status : 0,
    resultKey: record.fleetRunId ? resultKeyOf(kept) : '',
    succeeded: outcome !== undefined && isSuccess(outcome),
  };
  return { whole, kept, change };
}

async function store(
  transaction: Transaction,
  before: StoredExecution,
  end: End,
): Promise<{ stored: StoredExecution; whole: Execution }> {
  const { id, organizationId, runMessage } = before;
  const { whole, kept, change } = ended(before, end);
  await updateExecution(transaction.manager, id, { ...change, ...(runMessage && { runMessage: null }) }, kept.outcome);
  auditEnd(transaction, organizationId, kept);
  trace(transaction, organizationId, kept);
  if ('refusal' in end && end.refusal.code === 'approval.required') {
    await saveFinding(transaction.manager, kept, end.categories ?? []);
    // Taken up again, the message finds this refusal and gets its card.
    if (runMessage) transaction.send(ExecInternalServiceDefinition, 'runFromChannel', organizationId, runMessage);
  }
  return { stored: { ...before, ...change }, whole };
}

function fieldsOf(end: End): Partial<Execution> {
  if ('outcome' in end) return { state: 'EXECUTION_STATE_FINISHED', outcome: end.outcome };
  if ('lost' in end) return { state: 'EXECUTION_STATE_UNKNOWN', errorCode: 'exec.unknown', errorMessage: end.lost };
  return { state: 'EXECUTION_STATE_REFUSED', errorCode: end.refusal.code, errorMessage: end.refusal.message };
}

function withheld(outcome: Outcome): Outcome {
  return { ...outcome, ...NO_OUTPUT, guardSteps: outcome.guardSteps.map((step) => ({ ...step, output: '' })) };
}

function isSuccess({ exitCode, timedOut, cancelled, guardSteps }: Outcome): boolean {
  return exitCode === 0 && !timedOut && !cancelled && guardSteps.every(({ passed }) => passed);
}

/** Durations, attempts and the machine's name in an error do not set a result apart. */
function resultKeyOf({ state, errorCode, outcome }: Execution): string {
  const { stdout, stderr } = outcome ?? NO_OUTPUT;
  const steps = outcome?.guardSteps.map(({ kind, passed }) => [kind, passed]);
  const facts = [state, errorCode, outcome?.exitCode, outcome?.timedOut, outcome?.cancelled, steps, stdout.length];
  return createHash('sha256').update(JSON.stringify(facts)).update(stdout).update(stderr).digest('hex');
}
