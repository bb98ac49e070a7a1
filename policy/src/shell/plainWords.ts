import { CommandLimitError } from '../limits.ts';
import { parseScript } from './parseScript.ts';

/** The words of a text that is one command and nothing more: no operator, redirection, variable, glob or `~`. With `keepsPatterns`, a glob or `~` stands for itself. */
export function plainWords(text: string, { keepsPatterns = false } = {}): string[] | undefined {
  try {
    const { commands, objections } = parseScript(text.trim(), 0);
    const [command] = commands;
    if (!command || commands.length > 1 || objections.length > 0) return undefined;
    if (command.redirects.length > 0 || command.mergeStderr || command.assignedNames.length > 0) return undefined;
    if (command.words.some((word) => word.isUnknown || (!keepsPatterns && (word.glob || word.startsAtHome))))
      return undefined;
    return command.words.map(({ value }) => value);
  } catch (error) {
    if (error instanceof CommandLimitError) return undefined;
    throw error;
  }
}
