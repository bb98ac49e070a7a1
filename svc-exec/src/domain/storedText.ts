// The two ways in which stored text is taken back: masking, and the end of its retention time.
import { addMs } from '@nythronix/kit/common/clock';
import type { Database } from '@nythronix/kit/service/store/database';
import { type Masking, maskText, textsOf } from '@nythronix/kit/common/maskText';
import type { Execution } from '@nythronix/proto/exec';
import { lockExecutions, replaceRecord } from '../store/executions.ts';
import { deleteFindings } from '../store/findings.ts';
import { lockFleetRun, updateFleetRun } from '../store/fleetRuns.ts';
import { dropOutputs, findHolding, readOutputs, replaceOutput } from '../store/outputs.ts';

type Mask = <Value>(value: Value) => Value;

/** It can be cut short and done again. A Start on its way keeps its exact bytes, and is dropped when it ends. */
export async function maskStored(database: Database, organizationId: string, masking: Masking): Promise<void> {
  if (masking.text === '') return;
  const spellings = textsOf(masking);
  const mask: Mask = (value) => maskText(value, masking);

  for (const id of await findHolding(database, 'exec_executions', organizationId, spellings)) {
    await database.transaction(async (session) => {
      const [stored] = await lockExecutions(session, [id]);
      if (!stored) return;
      await replaceRecord(session, maskExecution(stored.record, mask));
      const output = (await readOutputs(session, [id])).get(id);
      if (output) await replaceOutput(session, id, mask(output));
    });
  }
  for (const id of await findHolding(database, 'exec_fleet_runs', organizationId, spellings)) {
    await database.transaction(async (session) => {
      const run = await lockFleetRun(session, { organizationId, id });
      if (!run) return;
      const { record, plan } = run;
      await updateFleetRun(session, id, {
        record: {
          ...record,
          ...mask({ command: record.command, reason: record.reason, haltReason: record.haltReason }),
        },
        plan: plan && { ...plan, ...mask({ command: plan.command, reason: plan.reason, guard: plan.guard }) },
      });
    });
  }
}

function maskExecution(execution: Execution, mask: Mask): Execution {
  const { command, reason, skillCall, errorMessage, outcome } = execution;
  return {
    ...execution,
    revision: execution.revision + 1,
    ...mask({ command, reason, skillCall, errorMessage }),
    outcome: outcome && {
      ...outcome,
      guardSteps: outcome.guardSteps.map((step) => ({ ...step, output: mask(step.output) })),
    },
  };
}

export async function dropExpired(database: Database, retentionMs: number, signal: AbortSignal): Promise<void> {
  const before = addMs(database.clock.now(), -retentionMs);
  for (let hasMore = true; hasMore && !signal.aborted;) hasMore = await dropOutputs(database, before);
  await deleteFindings(database, before);
}
