import { hasCode } from '@nythronix/kit/common/errors';
import { classify } from '@nythronix/policy';
import { Guard } from '@nythronix/proto/approval';
import { FleetRun } from '@nythronix/proto/exec';
import { z } from 'zod';
import { describeExecution, describeFleetRun } from './describeExecution.ts';
import { flag, machineField, reasonField, seconds } from './fields.ts';
import { execute, throughGate } from './gate.ts';
import { defineTool, type ToolContext, type ToolResult } from './tool.ts';

const schema = z.object({
  machine: machineField.describe("A machine's name. For many at once, labels such as role=web, or * for all."),
  command: z.string().describe('A bash command line.'),
  reason: reasonField,
  timeout_secs: seconds.optional().describe('Default: 60 for a read, 600 for a change.'),
  check: z.string().optional().describe('For a risky change: a command that must succeed after it.'),
  check_secs: seconds.optional().describe('How long the check is retried. Default 30.'),
  rollback: z.string().optional().describe('A command that undoes the change if the check fails.'),
  require_connection: flag.optional().describe('Also roll back if the machine is cut off.'),
  ask_approval: flag
    .optional()
    .describe('For a read that a cap or its confinement stopped: ask to run it without them.'),
});
type Input = z.infer<typeof schema>;

export const runCommand = defineTool({
  name: 'run_command',
  description:
    'Runs a shell command on a machine. A read runs at once; anything else waits until a person approves it. ' +
    'A change to many machines gets one approval, and rolls out from one canary.',
  schema,
  async run(input, context) {
    const { machine, command, reason, timeout_secs: timeoutSecs } = input;
    const plan = { ...(/[=*]/.test(machine) ? { selector: machine } : { machine }), command, reason, timeoutSecs };
    const attempt = (): Promise<ToolResult> =>
      runAsRead(plan, context).catch((error: unknown) => {
        if (!hasCode(error, 'approval.required') || context.isRepeat) throw error;
        // A person need not be called for a read that is only badly put.
        const { canStayRead, reason: advice } = classify(command);
        if (!canStayRead) throw error;
        return { text: `Not run. ${advice} If it must be exactly this, make the same call again to ask for approval.` };
      });
    return throughGate(
      { attempt: input.ask_approval ? undefined : attempt, plan: () => ({ ...plan, guard: guardOf(input) }) },
      context,
    );
  },
});

async function runAsRead(plan: { machine: string } | { selector: string }, context: ToolContext): Promise<ToolResult> {
  const { plane, caller, taskId } = context;
  const requestId = context.requestId('read');
  if ('machine' in plan) return describeExecution(await execute({ ...plan, requestId }, context));
  const { fleetRun } = await caller.call(plane.exec.execFleet, { ...plan, requestId, taskId }, Infinity);
  return describeFleetRun(fleetRun ?? FleetRun.create());
}

function guardOf({ check, rollback, check_secs, require_connection }: Input): Guard | undefined {
  if (!check && !rollback && !require_connection) return undefined;
  return Guard.create({ check, rollback, checkSecs: check_secs, requireConnection: require_connection });
}
