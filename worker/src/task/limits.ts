import { hasCode } from '@nythronix/kit/common/errors';
import { phrase, PhrasedError } from '@nythronix/kit/common/phrase';
import { ModelError } from '../model/modelError.ts';
import type { ModelOptions } from '../settings.ts';
import type { Call, Cost, Step } from './step.ts';

/** Looking again a few times is how one waits for something. */
const REPEATS_ALLOWED = 3;
const REPEATS_TO_GIVE_UP = 5;

/** Ends a task without an answer. Its message is said in the channel. */
export class GiveUp extends PhrasedError {}

/** Whether the error's own words tell the channel why the model cannot be asked. */
export function isToldInChannel(error: unknown): error is PhrasedError {
  return error instanceof GiveUp || error instanceof ModelError || hasCode(error, 'worker.daily_cap');
}

/** `unstored` is what the step under way has cost so far. */
export function enforceLimits(steps: readonly Step[], options: ModelOptions, unstored: Cost): void {
  const total = (amountOf: (step: Step) => number | undefined): number =>
    steps.reduce((sum, step) => sum + (amountOf(step) ?? 0), 0);
  const limits = [
    ['task_max_steps', total(({ kind }) => Number(kind === 'reply' || kind === 'correction'))],
    ['task_max_secs', (total(({ workMs }) => workMs) + (unstored.workMs ?? 0)) / 1000],
    ['task_max_tokens', total(({ tokens }) => tokens) + (unstored.tokens ?? 0)],
  ] as const;
  for (const [option, used] of limits) {
    if (used < options[option]) continue;
    const limit = phrase(`gave_up.${option}`, { count: options[option] });
    throw new GiveUp(phrase('gave_up.limit', { limit, option }));
  }
}

/** How often this call has had a result. A new message, or a card for something else, starts the count anew. */
function repeatsOf(call: Call, steps: readonly Step[]): number {
  const sameCallIds = new Set<string>();
  let repeats = 0;
  for (const step of steps) {
    if (step.kind === 'reply') {
      for (const earlier of step.calls) if (essenceOf(earlier) === essenceOf(call)) sameCallIds.add(earlier.id);
    }
    if (step.kind === 'input' || (step.kind === 'card' && !sameCallIds.has(step.callId))) repeats = 0;
    if (step.kind === 'result' && sameCallIds.has(step.callId)) repeats++;
  }
  return repeats;
}

/** Whether a result of the same call told the model to make it again for a card. */
export function fellShortBefore(call: Call, steps: readonly Step[]): boolean {
  const calls = steps.flatMap((step) => (step.kind === 'reply' ? step.calls : []));
  const sameIds = new Set(calls.filter((earlier) => essenceOf(earlier) === essenceOf(call)).map(({ id }) => id));
  return steps.some((step) => step.kind === 'result' && step.fellShort && sameIds.has(step.callId));
}

/** Why a call should not be made yet again, if so. */
export function objectToRepeat(call: Call, steps: readonly Step[]): string | undefined {
  const repeats = repeatsOf(call, steps);
  if (repeats >= REPEATS_TO_GIVE_UP) {
    throw new GiveUp(phrase('gave_up.repeats', { tool: call.name }));
  }
  if (repeats < REPEATS_ALLOWED) return undefined;
  return `Not made: you have made this same call ${repeats} times. Try something else, or answer with what you know.`;
}

/** Equal for two calls that differ only in their reason, or in how their JSON is laid out. */
export function essenceOf({ name, arguments: input }: Call): string {
  const { reason: _, approval_reason: _why, ...rest } = JSON.parse(input) as Record<string, unknown>;
  return JSON.stringify([name, Object.entries(rest).sort(([first], [second]) => first.localeCompare(second))]);
}
