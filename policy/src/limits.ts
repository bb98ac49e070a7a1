import { PhrasedError } from './phrase.ts';
import { reason } from './reasons.ts';

export const MAX_COMMAND_BYTES = 16 * 1024;
export const MAX_NESTING_DEPTH = 32;

/** The command is too long or too deeply nested to be judged, or for a person to review. */
export class CommandLimitError extends PhrasedError {
  override readonly name = 'CommandLimitError';
}

export function checkLength(command: string): void {
  if (command.length > MAX_COMMAND_BYTES || new TextEncoder().encode(command).length > MAX_COMMAND_BYTES) {
    throw new CommandLimitError(reason('policy.limit.length', { kib: MAX_COMMAND_BYTES / 1024 }));
  }
}

export function checkDepth(depth: number): void {
  if (depth > MAX_NESTING_DEPTH) throw tooDeep();
}

export function tooDeep(): CommandLimitError {
  return new CommandLimitError(reason('policy.limit.depth', { limit: MAX_NESTING_DEPTH }));
}
