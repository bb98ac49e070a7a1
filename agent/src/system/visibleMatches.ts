import { dirname } from 'node:path';
import { type Account, asAccount } from './account.ts';
import { ask } from './ask.ts';

interface Glob {
  pattern: string;
  cwd: string;
  account: Account;
  signal: AbortSignal;
}

/** The agent expands a glob as root. This keeps the matches that the account could have listed for itself. */
export async function visibleMatches(matches: string[], { pattern, cwd, account, signal }: Glob): Promise<string[]> {
  if (!account.switchTo || matches.length === 0) return matches;
  const wildcardDepths = pattern.split('/').flatMap((name, depth) => (/[*?[]/.test(name) ? [depth] : []));
  const listedFor = (match: string): string[] =>
    wildcardDepths.map((depth) => {
      const folder = dirname(match.split('/', depth + 1).join('/'));
      return folder.startsWith('/') ? folder : `${cwd}/${folder}`;
    });

  const find = ['find', '-H', ...new Set(matches.flatMap(listedFor)), '-maxdepth', '0', '-readable', '-print0'];
  const readable = new Set((await ask(asAccount(account, find, { mayGainPrivileges: false }), signal)).split('\0'));
  return matches.filter((match) => listedFor(match).every((folder) => readable.has(folder)));
}
