import { hasCode, refused } from '@nythronix/kit/common/errors';
import { pause } from '@nythronix/kit/client/running';
import type { Approval } from '@nythronix/proto/approval';
import { Execution, type ExecRequest } from '@nythronix/proto/exec';
import { awaitDecision, describeDecision, withToken } from './awaitDecision.ts';
import { describeExecution, describeFleetRun } from './describeExecution.ts';
import type { ToolContext, ToolResult } from './tool.ts';

/** An approval is not thrown away because the machine is reconnecting. */
const OFFLINE_PATIENCE_MS = 60_000;
const OFFLINE_RETRY_MS = 1000;

/** Runs a command on one machine and waits for its end. A refusal throws, whether the server or the agent gave it. */
export async function execute(request: Partial<ExecRequest>, context: ToolContext): Promise<Execution> {
  const { plane, caller, taskId } = context;
  const { execution = Execution.create() } = await caller.call(plane.exec.exec, { ...request, taskId }, Infinity);
  if (execution.state === 'EXECUTION_STATE_REFUSED') throw refused(execution.errorCode, execution.errorMessage);
  return execution;
}

/** Waits for a card's decision, and carries out exactly what was approved. */
export async function followCard(approvalId: string, context: ToolContext): Promise<ToolResult> {
  const approval = await awaitDecision(approvalId, context);
  const decision = describeDecision(approval);
  if (approval.state !== 'APPROVAL_STATE_APPROVED') return { text: decision };
  if (!approval.selfStarting) return describeExecution(await executeApproved(approval, context), decision);

  const { plane, caller } = context;
  const rollout = await caller.watch(plane.exec.watchRollout, { approvalId: approval.id }, ({ fleetRun }) =>
    fleetRun?.state === 'FLEET_RUN_STATE_RUNNING' ? undefined : fleetRun,
  );
  return describeFleetRun(rollout, decision);
}

async function executeApproved({ id, command, reason, targets }: Approval, context: ToolContext): Promise<Execution> {
  const request = { requestId: context.requestId('approved'), machine: targets[0]?.machineId, command, reason };
  const deadline = Date.now() + OFFLINE_PATIENCE_MS;
  for (;;) {
    try {
      return await withToken(id, context, (token) => execute({ ...request, token }, context));
    } catch (error) {
      if (!hasCode(error, 'machine.offline') || Date.now() > deadline) throw error;
      await pause(OFFLINE_RETRY_MS, context.caller.signal);
    }
  }
}
