import { spawnSync } from 'node:child_process';
import { SYSTEM_PATH } from '@nythronix/policy/systemPath';
import { type Account, asAccount } from '../system/account.ts';
import { Libc, words32 } from '../system/libc.ts';

/**
 * Makes the calling thread open files with the account's rights, though the agent is root. The C library would change
 * every thread, so these are bare system calls.
 */
export class FileRights {
  readonly #account: Account;
  readonly #libc?: Libc;
  #isRoot = true;

  constructor(account: Account) {
    this.#account = account;
    if (!account.switchTo) return;
    try {
      this.#libc = new Libc();
    } catch {
      return; // `check` stands in.
    }
    const { gid, groupIds } = account.switchTo;
    this.#libc.syscall('setgroups', groupIds.length, words32(...groupIds.map(Number)));
    this.#libc.syscall('setfsgid', gid);
  }

  become(user: 'root' | 'account'): void {
    this.#isRoot = user === 'root';
    const uid = this.#isRoot ? 0 : (this.#account.switchTo?.uid ?? 0);
    this.#libc?.call('syscall', this.#libc.numberOf('setfsuid'), uid);
    // The call reports no failure, but gives the value that was in force.
    if (this.#libc && this.#libc.call('syscall', this.#libc.numberOf('setfsuid'), uid) !== uid) {
      throw new Error(`Cannot take the file rights of ${this.#account.name}.`);
    }
  }

  /** Where a thread can't take the rights, the account is asked. It throws as opening the path would. */
  check(path: string): void {
    if (this.#libc || this.#isRoot || !this.#account.switchTo) return;
    const [program = '', ...args] = asAccount(this.#account, ['test', '-r', path], { mayGainPrivileges: false });
    if (spawnSync(program, args, { env: { PATH: SYSTEM_PATH }, cwd: '/' }).status === 0) return;
    throw Object.assign(new Error(`${path} is closed to ${this.#account.name}.`), { code: 'EACCES' });
  }
}
