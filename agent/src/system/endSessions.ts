import { readdirSync, readFileSync } from 'node:fs';
import { pause } from '@nythronix/kit/client/running';

const TERM_GRACE_MS = 5000;
const KILL_GRACE_MS = 1000;

interface LiveProcess {
  group: number;
  session: number;
}

let pendingScan: Promise<LiveProcess[]> | undefined;

/**
 * Ends every process in the sessions that these processes lead: TERM, and KILL for what outlasts the grace.
 * It returns even if some survive, as one that is stuck on a dead disk does.
 */
export async function endSessions(leaderPids: number[]): Promise<void> {
  for (const [signal, graceMs] of [
    ['SIGTERM', TERM_GRACE_MS],
    ['SIGKILL', KILL_GRACE_MS],
  ] as const) {
    for (const group of await liveGroups(leaderPids)) {
      signalGroup(group, signal);
      signalGroup(group, 'SIGCONT'); // A stopped process cannot act on TERM.
    }
    const deadline = performance.now() + graceMs;
    for (let waitMs = 10; performance.now() < deadline; waitMs = Math.min(2 * waitMs, 250)) {
      await pause(waitMs);
      if ((await liveGroups(leaderPids)).length === 0) return;
    }
  }
}

/** A session can hold several process groups: `timeout` and job control each make their own. */
async function liveGroups(sessionIds: number[]): Promise<number[]> {
  if (process.platform !== 'linux') return sessionIds.filter((group) => signalGroup(group, 0));
  const members = (await nextScan()).filter(({ session }) => sessionIds.includes(session));
  return [...new Set(members.map(({ group }) => group))];
}

/** Reading all of /proc is slow on a busy machine, so commands that end together share one pass. */
function nextScan(): Promise<LiveProcess[]> {
  return (pendingScan ??= pause(0).then(() => {
    pendingScan = undefined;
    return readdirSync('/proc').flatMap((name) => {
      const [state, , group, session] = /^\d+$/.test(name) ? statusFields(name) : [];
      return state && state !== 'Z' ? [{ group: Number(group), session: Number(session) }] : [];
    });
  }));
}

function statusFields(pid: string): string[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    return stat.slice(stat.lastIndexOf(')') + 2).split(' ', 4);
  } catch {
    return []; // It has just ended.
  }
}

export function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}
