import { messageOf } from '@nythronix/kit/common/errors';
import type { Logger } from '@nythronix/kit/client/log';
import type { Account } from '../system/account.ts';
import { Libc } from '../system/libc.ts';
import { NativeLauncher } from '../system/nativeLauncher.ts';
import { PortableLauncher } from '../system/portableLauncher.ts';
import { Runner } from '../system/runner.ts';
import { type ConfinementSettings, Confiner } from './confiner.ts';

/** The best ways that this machine has to run approved commands, and reads. */
export async function openSystem(
  account: Account,
  settings: ConfinementSettings,
  log: Logger,
): Promise<{ runner: Runner; confiner: Confiner }> {
  const libc = loadLibc();
  const runner = new Runner(
    account,
    typeof libc === 'string' ? new PortableLauncher(account) : new NativeLauncher(libc, account),
  );
  const confiner = await Confiner.open(runner, libc, settings, log);
  const { confinement, confinementProblem: reason, inspects } = confiner.facts;
  if (reason) log.warn({ confinement, reason }, 'reads are not fully confined');
  if (settings.NYX_INSPECT && !inspects)
    log.warn('NYX_INSPECT has no effect: it needs an agent that is root, and seccomp');
  return { runner, confiner };
}

function loadLibc(): Libc | string {
  try {
    return new Libc();
  } catch (error) {
    return `The agent can't use the GNU C library here. ${messageOf(error).split('\n')[0]}`;
  }
}
