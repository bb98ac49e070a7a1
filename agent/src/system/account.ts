import { SettingsError } from '@nythronix/kit/client/settings';
import { answerOf, ask } from './ask.ts';

const WORKER_USER = 'nyx-worker';
const NO_SUCH_KEY_EXIT_CODE = 2;
const IS_LINUX = process.platform === 'linux';

/** The Unix user that commands run as. */
export interface Account {
  name: string;
  home: string;
  /** Where commands start: the home folder, or the root if the user cannot enter that. */
  cwd: string;
  groups: string[];
  /** Set when this is not the agent's own user. */
  switchTo?: { uid: number; gid: number; groupIds: string[] };
}

/** `nyx-worker` if the agent is root and that user exists; otherwise the agent's own user. */
export async function findAccount(): Promise<Account> {
  // BusyBox has a setpriv too, which can't change the user.
  if (IS_LINUX && !(await ask(['setpriv', '--version'])).includes('util-linux')) {
    throw new SettingsError("The agent needs util-linux's setpriv. Install util-linux, or on Alpine: apk add setpriv");
  }
  const ownUid = process.getuid?.();
  const worker = ownUid === 0 ? await passwdEntry(WORKER_USER) : undefined;
  const own = { name: process.env['USER'] ?? String(ownUid), home: process.env['HOME'] ?? '/' };
  const { name, home } = worker ?? (await passwdEntry(String(ownUid))) ?? own;

  const groupsBy = async (option: string): Promise<string[]> =>
    (await ask(['id', option, ...(worker ? [name] : [])])).split(/\s+/).filter(Boolean);
  const switchTo = worker && { uid: worker.uid, gid: worker.gid, groupIds: await groupsBy('-G') };
  const account = { name, home, cwd: '/', groups: await groupsBy('-Gn'), switchTo };
  const canEnterHome = await ask(asAccount(account, ['find', `${home}/.`, '-prune'], { mayGainPrivileges: false }));
  return canEnterHome ? { ...account, cwd: home } : account;
}

/** The arguments that run a program as the account, with its groups and none of the agent's. */
export function asAccount(
  { switchTo }: Account,
  argv: string[],
  { mayGainPrivileges }: { mayGainPrivileges: boolean },
): string[] {
  const options = [
    ...(switchTo ? [`--reuid=${switchTo.uid}`, `--regid=${switchTo.gid}`] : []),
    ...(switchTo ? [`--groups=${switchTo.groupIds.join(',')}`] : []),
    ...(mayGainPrivileges ? [] : ['--no-new-privs']),
  ];
  return IS_LINUX && options.length > 0 ? ['setpriv', ...options, '--', ...argv] : argv;
}

async function passwdEntry(key: string): Promise<{ name: string; uid: number; gid: number; home: string } | undefined> {
  const { stdout, exitCode } = await answerOf(['getent', 'passwd', key]);
  // A directory server that is slow at boot must not pass for "no such user", which would run commands as root.
  if (IS_LINUX && exitCode !== 0 && exitCode !== NO_SUCH_KEY_EXIT_CODE) {
    throw new Error(`Cannot look up the user ${key}: getent gave ${exitCode ?? 'no answer in time'}.`);
  }
  const [name, , uid, gid, , home] = stdout.split(':');
  return name ? { name, uid: Number(uid), gid: Number(gid), home: home || '/' } : undefined;
}
