import { createHash } from 'node:crypto';
import type { Database } from '@nythronix/kit/service/store/database';
import type { NyxError } from '@nythronix/kit/common/errors';
import { Counter } from '@nythronix/kit/client/metrics';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import { ExecInternalServiceDefinition, type Execution, type Outcome } from '@nythronix/proto/exec';
import { type ExecutionKey, lockExecution, type StoredExecution, updateExecutions } from '../../store/executions.ts';
import { saveFinding } from '../../store/findings.ts';
import { verdictOf } from '@nythronix/kit/common/verdict';
import { singleFlight } from '../singleFlight.ts';
import { auditEnd } from './auditExecution.ts';
import type { Progress } from './progress.ts';
import { trace } from './records.ts';

/** It ran, it never started, or nobody knows. */
export type End = { outcome: Outcome } | { refusal: NyxError; categories?: string[] } | { lost: string };
type Decide = (execution: StoredExecution, transaction: Transaction) => End | undefined | Promise<End | undefined>;

const REPORTS_AT_ONCE = 25;
const NO_OUTPUT = { stdout: new Uint8Array(), stderr: new Uint8Array() };

const endCount = new Counter({
  name: 'nyx_exec_executions_total',
  help: 'Executions that ended, by kind (read, change or skill) and state.',
  labelNames: ['kind', 'state'],
});

interface Stored {
  stored: StoredExecution;
  whole: Execution;
}
interface Ending {
  before: StoredExecution;
  end: End;
}
interface Report extends Ending {
  resolve(isStored: boolean): void;
}

/** The one way in which an execution ends: stored, audited and traced together. */
export class Endings {
  private readonly database: Database;
  private readonly progress: Progress;
  private readonly reports: Report[] = [];

  constructor(database: Database, progress: Progress) {
    this.database = database;
    this.progress = progress;
  }

  /** `decide` sees the execution under its lock, and returns nothing to leave it. Returns it as it then is. */
  async end(key: ExecutionKey, decide: Decide): Promise<StoredExecution | null> {
    const { before, after } = await this.database.transaction(async (transaction) => {
      const before = await lockExecution(transaction.manager, key);
      const end = before && (await decide(before, transaction));
      const [after] = before && end ? await store(transaction, [{ before, end }]) : [];
      return { before, after };
    });
    if (after) this.announce(after);
    return after?.stored ?? before;
  }

  /**
   * The quick way, for a running execution that the caller remembers: it is not read again, and ends that come
   * together share a commit. False if one of those has changed since, or the commit failed; `end` then decides.
   */
  endAsRemembered(running: StoredExecution, end: End): Promise<boolean> {
    return new Promise((resolve) => {
      this.reports.push({ before: running, end, resolve });
      void this.storeReports();
    });
  }

  private readonly storeReports = singleFlight(async () => {
    while (this.reports.length > 0) {
      const reports = this.reports.splice(0, REPORTS_AT_ONCE);
      const ends = await this.database.transaction((transaction) => store(transaction, reports)).catch(() => []);
      for (const after of ends) this.announce(after);
      for (const report of reports) report.resolve(ends.length > 0);
    }
  });

  private announce({ stored, whole }: Stored): void {
    const kind = whole.skillCall ? 'skill' : whole.approvalId ? 'change' : 'read';
    endCount.inc({ kind, state: whole.state.replace('EXECUTION_STATE_', '').toLowerCase() });
    this.progress.ended(stored, whole);
  }
}

/** The ended execution with all its output, and what of it may be kept. */
export function ended(
  { record, cancelRequested }: StoredExecution,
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
  Object.assign(whole, verdictOf({ ...whole, cause: '' }, cancelRequested));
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

/** It throws, to undo the transaction, unless each is still as it was `before`. */
async function store(transaction: Transaction, endings: Ending[]): Promise<Stored[]> {
  const updates = endings.map(({ before, end }) => {
    const { whole, kept, change } = ended(before, end);
    return { before, end, whole, kept, change: { ...change, runMessage: null }, output: kept.outcome };
  });
  if (!(await updateExecutions(transaction.manager, updates))) throw new Error('An execution has changed meanwhile.');

  for (const { before, end, kept } of updates) {
    const { organizationId, runMessage } = before;
    auditEnd(transaction, organizationId, kept);
    trace(transaction, organizationId, kept);
    if ('refusal' in end && end.refusal.code === 'approval.required') {
      await saveFinding(transaction.manager, kept, end.categories ?? []);
      // Taken up again, the message finds this refusal and gets its card.
      if (runMessage) transaction.send(ExecInternalServiceDefinition, 'runFromChannel', organizationId, runMessage);
    }
  }
  return updates.map(({ before, change, whole }) => ({ stored: { ...before, ...change }, whole }));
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
