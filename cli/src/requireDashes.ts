import { invalid } from '@nythronix/kit/common/errors';
import type { Command } from 'commander';

/**
 * Without `--`, the parser would take a remote command's flags as nyx's own, and a different command would run.
 * It acts on `--help` and `--version` before any hook, so this looks at the words first.
 */
export function requireDashes(program: Command, args: string[]): void {
  let command = program;
  let operandCount = 0;
  for (let at = 0; at < args.length && args[at] !== '--'; at++) {
    const word = args[at] ?? '';
    const child = command.commands.find((candidate) => candidate.name() === word);
    if (child) command = child;
    else if (isFlag(word)) at += Number(takesValue(command, word) || takesValue(program, word));
    else if (++operandCount === command.registeredArguments.length) {
      const isRemote = command.usage().includes('-- <') || word.toLowerCase() === '/run';
      if (!isRemote || !args.slice(at).some(isFlag)) return;
      const spelling = ['nyx', ...args.slice(0, at), '--', ...args.slice(at)].map(quoted).join(' ');
      throw invalid(
        'cli.usage',
        `Put -- before a command that has flags, and nyx's own options before that: ${spelling}`,
      );
    }
  }
}

function isFlag(word: string): boolean {
  return /^-./.test(word);
}

function takesValue({ options }: Command, flag: string): boolean {
  return options.some(({ required, short, long }) => required && [short, long].includes(flag));
}

function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
