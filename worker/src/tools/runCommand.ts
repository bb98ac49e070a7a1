import { Guard } from '@nythronix/proto/approval';
import { z } from 'zod';
import { flag, machineField, reasonField, seconds, targetOf } from './fields.ts';
import { throughGate } from './gate.ts';
import { attemptRead, isRead } from './readAttempt.ts';
import { defineTool, type ToolResult } from './tool.ts';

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
    .describe('Ask to run a read exactly as written: with its sudo, unconfined and with no cap.'),
});
type Input = z.infer<typeof schema>;

export const runCommand = defineTool({
  name: 'run_command',
  description:
    'Runs a shell command on a machine. A read runs at once; anything else waits until a person approves it. ' +
    'A change to many machines gets one approval, and rolls out from one canary.',
  schema,
  onlyReads: (input, ownReads) => !input.ask_approval && isRead(input.command, ownReads),
  async run(input, context) {
    const { machine, command, reason, timeout_secs: timeoutSecs } = input;
    const plan = { ...targetOf(machine), command, reason, timeoutSecs };
    const attempt = (): Promise<ToolResult> => attemptRead(plan, context);
    return throughGate(
      { attempt: input.ask_approval ? undefined : attempt, plan: () => ({ ...plan, guard: guardOf(input) }) },
      context,
    );
  },
});

function guardOf({ check, rollback, check_secs, require_connection }: Input): Guard | undefined {
  if (!check && !rollback && !require_connection) return undefined;
  return Guard.create({ check, rollback, checkSecs: check_secs, requireConnection: require_connection });
}
