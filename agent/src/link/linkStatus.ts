import { closeSync, constants, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { Logger } from '@nythronix/kit/client/log';
import { messageOf } from '@nythronix/kit/common/errors';
import { pause } from '@nythronix/kit/client/running';
import type { AgentSettings } from '../settings.ts';

const STATUS_FILE = 'status';
const STATUS_BYTES = 1024;
const CONNECTED = 'Connected';
const WAIT_MS = 20_000;
const POLL_MS = 100;

export interface LinkStatus {
  connected(machineName: string): void;
  notConnected(reason: string): void;
}

/** Leaves the state of the link for the `status` command, in a file of fixed size that a full disk still takes. */
export function linkStatus({ NYX_AGENT_DIR: folder, NYX_SERVER: server }: AgentSettings, log: Logger): LinkStatus {
  function write(sentence: string): void {
    const bytes = Buffer.alloc(STATUS_BYTES, ' ');
    bytes.write(`${process.pid} ${sentence}`);
    let fd: number | undefined;
    try {
      fd = openSync(join(folder, STATUS_FILE), constants.O_WRONLY | constants.O_CREAT, 0o600);
      writeSync(fd, bytes);
    } catch (error) {
      log.warn({ reason: messageOf(error) }, 'cannot write the status file');
    } finally {
      if (fd !== undefined) closeSync(fd);
    }
  }
  return {
    connected: (machineName) => write(`${CONNECTED} to ${server} as ${machineName}.`),
    notConnected: (reason) => write(`Not connected to ${server}. ${reason}`),
  };
}

/** The `status` command. Unless the agent is connected, it rejects with the reason. */
export async function describeLink(settings: AgentSettings, { wait }: { wait: boolean }): Promise<string> {
  const deadline = performance.now() + (wait ? WAIT_MS : 0);
  for (;;) {
    const sentence = sentenceIn(join(settings.NYX_AGENT_DIR, STATUS_FILE)) ?? 'The agent is not running.';
    if (sentence.startsWith(CONNECTED)) return sentence;
    if (performance.now() >= deadline) throw new Error(sentence);
    await pause(POLL_MS);
  }
}

/** Undefined unless the process that wrote it is still there. */
function sentenceIn(path: string): string | undefined {
  try {
    const [, pid, sentence] = /^(\d+) (.*)/s.exec(readFileSync(path, 'utf8').trim()) ?? [];
    return pid && process.kill(Number(pid), 0) ? sentence : undefined;
  } catch (error) {
    if (['ENOENT', 'ESRCH'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}
