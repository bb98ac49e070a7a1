import { withStepOutput } from '@nythronix/kit/common/plans';
import type { Execution, FleetRun, ResultGroup } from '@nythronix/proto/exec';
import type { Session } from '@nythronix/kit/service/store/session';
import { findExecutions } from '../../store/executions.ts';
import { findParts, type Part, type StoredFleetRun } from '../../store/fleetRuns.ts';
import { readOutputs } from '../../store/outputs.ts';
import { hasEnded, shortened, TRACE_OUTPUT_BYTES, withOutput } from '../executions/records.ts';

/** Shared among the groups, so that a run fits a message however its machines differ. */
const OUTPUT_BUDGET_BYTES = 256 * 1024;

const byName = new Intl.Collator('en', { numeric: true }).compare;

export async function describeRun(
  session: Session,
  run: StoredFleetRun,
  known?: Part[],
  { showsOutput = true } = {},
): Promise<FleetRun> {
  const parts = known ?? (await findParts(session, run.id));
  const skipped = run.record.skippedMachineNames;
  const ended = parts.filter(hasEnded);
  const started = new Set(
    parts.filter(({ state }) => state !== 'EXECUTION_STATE_PENDING').map(({ machineId }) => machineId),
  );
  const succeeded = ended.filter((part) => part.succeeded).length;
  return {
    ...run.record,
    succeeded: succeeded + skipped.length,
    failed: ended.length - succeeded,
    runningMachineNames: namesOf(parts.filter(({ state }) => state === 'EXECUTION_STATE_RUNNING')),
    waitingMachineNames: (run.plan?.targets ?? [])
      .filter(({ machineId, machineName }) => !started.has(machineId) && !skipped.includes(machineName))
      .map(({ machineName }) => machineName),
    groups: await groupsOf(session, ended, showsOutput),
  };
}

function namesOf(parts: Part[]): string[] {
  return parts.map(({ machineName }) => machineName).sort(byName);
}

async function groupsOf(session: Session, ended: Part[], showsOutput: boolean): Promise<ResultGroup[]> {
  if (ended.length === 0) return [];
  const alike = new Map<string, { sample: Part; parts: Part[] }>();
  for (const part of ended) {
    const group = alike.get(part.resultKey) ?? { sample: part, parts: [] };
    alike.set(part.resultKey, group);
    group.parts.push(part);
  }
  const groups = [...alike.values()].sort(
    (a, b) =>
      a.parts.length - b.parts.length ||
      a.sample.succeeded - b.sample.succeeded ||
      byName(a.sample.machineName, b.sample.machineName),
  );

  const ids = groups.map(({ sample }) => sample.id);
  const maxBytes = Math.min(TRACE_OUTPUT_BYTES, Math.floor(OUTPUT_BUDGET_BYTES / groups.length));
  const outputs = await readOutputs(session, showsOutput ? ids : [], maxBytes + 1);
  const records = new Map((await findExecutions(session, ids)).map(({ id, record }) => [id, record]));
  return groups.map(({ sample: { id }, parts }) => {
    const record = records.get(id);
    const shown = record && (showsOutput ? withOutput(record, outputs.get(id)) : withoutGuardOutput(record));
    return { machineNames: namesOf(parts), sample: shown && sampleOf(shown, maxBytes) };
  });
}

function withoutGuardOutput({ outcome, ...rest }: Execution): Execution {
  return {
    ...rest,
    outcome: outcome && withStepOutput(outcome, () => ''),
  };
}

/** The run itself gives the command and the reason. */
function sampleOf(execution: Execution, maxBytes: number): Execution {
  const { outcome, errorMessage, errorPhrase, ...rest } = shortened(execution, maxBytes);
  const stepBytes = Math.ceil((2 * maxBytes) / Math.max(2, outcome?.steps.length ?? 0));
  return {
    ...rest,
    command: '',
    reason: '',
    errorMessage: errorMessage.slice(0, maxBytes),
    errorPhrase: errorMessage.length > maxBytes ? undefined : errorPhrase,
    outcome: outcome && withStepOutput(outcome, (output) => output.slice(-stepBytes)),
  };
}
