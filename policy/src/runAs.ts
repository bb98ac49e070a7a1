import { unwrap } from './changes/unwrap.ts';
import { WRAPPERS } from './changes/wrappers.ts';
import { list } from './list.ts';
import { parseCall } from './reads/parseCall.ts';
import { parseScript } from './shell/parseScript.ts';
import type { ShellWord } from './shell/shellWord.ts';

const SUDO = WRAPPERS.find(({ programs }) => list(programs).includes('sudo'))!;

/**
 * The user that a command runs as when `ownUser` starts it. If any part of it goes through sudo, that part's user
 * counts, and root before others. The command has passed `classify`, which bounds its size and depth.
 */
export function runAsOf(command: string, ownUser: string): string {
  const users = usersOfScript(command);
  return users.includes('root') ? 'root' : (users[0] ?? ownUser);
}

function usersOfScript(script: string): string[] {
  return parseScript(script, 0).commands.flatMap(({ words }) => usersOfCommand(words));
}

function usersOfCommand(words: readonly ShellWord[]): string[] {
  const wrapped = unwrap(words);
  if (!wrapped) return [];
  const inner = [...wrapped.commands.flatMap(usersOfCommand), ...wrapped.scripts.flatMap(usersOfScript)];
  const argv = words.map(({ value }) => value);
  if (!list(SUDO.programs).includes(argv[0]?.split('/').at(-1) ?? '')) return inner;
  const user =
    parseCall(argv, { ...SUDO, optionsFirst: true })
      .values('-u')
      .at(-1) ?? 'root';
  return [user === '#0' ? 'root' : user, ...inner];
}
