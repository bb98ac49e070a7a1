import { refused } from '@nythronix/kit/common/errors';
import type { Channel } from '@nythronix/proto/chat';
import { askYes } from './askYes.ts';
import type { Cli } from './cli.ts';

const WARNING = 'An approved change is running. Stopping kills the command, and may leave the change half done.';

/** Whether stopping one of the channel's workers, or with none named the whole channel, would cut a change short. */
export function interruptsChange({ workers, runningChange }: Channel, worker?: string): boolean {
  const wanted = worker?.trim().toLowerCase();
  if (!wanted) return runningChange || workers.some((member) => member.runningChange);
  return workers.some(
    ({ workerId, name, runningChange: isChanging }) => isChanging && [workerId, name.toLowerCase()].includes(wanted),
  );
}

/** Asks a person at a terminal. A script cannot be asked, so it is either warned or refused. */
export async function confirmInterruption(cli: Cli, forScripts: 'warn' | 'refuse'): Promise<void> {
  const refusal = refused('channel.change_running', `${WARNING} Nothing was stopped. To go ahead, add --yes.`);
  if (!process.stdin.isTTY || cli.isJson) {
    if (forScripts === 'refuse') throw refusal;
    return cli.note(WARNING);
  }
  if (!(await askYes(`${WARNING} Go ahead?`))) throw refusal;
}
