import { hasCode } from '@nythronix/kit/common/errors';
import { outputOf } from '@nythronix/kit/common/outputLines';
import { classify, CommandLimitError } from '@nythronix/policy';
import { looksLikeRead, withoutNeedlessForm } from '@nythronix/policy/plainRead';
import { runAsOf } from '@nythronix/policy/runAs';
import { type Execution, FleetRun } from '@nythronix/proto/exec';
import { describeExecution, describeFleetRun } from './describeExecution.ts';
import { execute } from './gate.ts';
import type { ToolContext, ToolResult } from './tool.ts';

type Request = ({ machine: string } | { selector: string }) & { command: string };

const DENIED =
  /(permission|access|command) denied|not permitted|eacces|(must|need to) be (run as )?(root|superuser)|requires? (root|superuser)|insufficient (privilege|permission)|not seeing messages|authentication failed|role "[^"]*" does not exist|no password supplied/i;

/** Whether the command, or its plain read, changes nothing as far as the worker can tell. */
export function isRead(command: string, ownReads: string[]): boolean {
  try {
    classify(command);
    return looksLikeRead(withoutNeedlessForm(command) ?? command, { readCommands: ownReads });
  } catch (error) {
    // The server says which limit it is past.
    if (error instanceof CommandLimitError) return false;
    throw error;
  }
}

/** Runs the command with no card, or else its plain read. Throws `approval.required` if it takes a card. */
export async function attemptRead(request: Request, context: ToolContext): Promise<ToolResult> {
  const { command } = request;
  try {
    return (await send(request, 'read', context)).result;
  } catch (error) {
    if (!hasCode(error, 'approval.required') || context.fellShortBefore) throw error;
    const plain = withoutNeedlessForm(command);
    if (plain && isRead(command, context.ownReads)) return sendInstead({ ...request, command: plain }, context);

    // A person need not be called for a read that is only badly put. A sudo that is still here is needed.
    const { canStayRead, reason: advice } = classify(command);
    const needsSudo = runAsOf(plain ?? command, '') !== '';
    if (!canStayRead || needsSudo) throw error;
    const text = `Not run. ${advice} If it must be exactly this, make the same call again to ask for approval.`;
    return { text, fellShort: true };
  }
}

async function sendInstead(request: Request, context: ToolContext): Promise<ToolResult> {
  const { result, executions } = await send(request, 'plain', context);
  const fellShort = executions.some(isDeniedOrPartial);
  const next = fellShort
    ? 'Its answer is denied or partial. To ask for approval of your own command, make the same call again.'
    : "It ran as the machine's usual user. If you need exactly your own command, set ask_approval.";
  return {
    text: `To spare an approval, this ran in its place: ${request.command}\n${next}\n${result.text}`,
    fellShort,
  };
}

async function send(
  request: Request,
  purpose: string,
  context: ToolContext,
): Promise<{ result: ToolResult; executions: Execution[] }> {
  const { plane, caller, taskId } = context;
  const requestId = context.requestId(purpose);
  if ('machine' in request) {
    const execution = await execute({ ...request, requestId }, context);
    return { result: describeExecution(execution), executions: [execution] };
  }
  const response = await caller.call(plane.exec.execFleet, { ...request, requestId, taskId }, Infinity);
  const { fleetRun = FleetRun.create() } = response;
  return { result: describeFleetRun(fleetRun), executions: fleetRun.groups.flatMap(({ sample }) => sample ?? []) };
}

/** Programs also say so on stdout: psql in a cell, and any of them after `2>&1`. */
function isDeniedOrPartial({ outcome, cause }: Execution): boolean {
  return outcome !== undefined && (cause.startsWith('read.') || DENIED.test(outputOf(outcome)));
}
