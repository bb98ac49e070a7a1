import { readdirSync, readFileSync } from 'node:fs';
import { processIdentity } from '../../deploy/setup/processIdentity.mjs';

export interface SeenProcess {
  pid: number;
  commandLine: string;
  environment: string[];
  isAlive(): boolean;
}

/** Every process that descends from `rootPid` now, from Linux's /proc. */
export function processTree(rootPid: number): SeenProcess[] {
  const pids = readdirSync('/proc').map(Number).filter(Boolean);
  const parents = new Map(pids.map((pid) => [pid, Number(/^PPid:\s+(\d+)/m.exec(procFile(pid, 'status'))?.[1])]));
  const below = (parent: number): number[] =>
    pids.filter((pid) => parents.get(pid) === parent).flatMap((pid) => [pid, ...below(pid)]);

  return below(rootPid).map((pid) => {
    const identity = processIdentity(pid);
    return {
      pid,
      commandLine: procFile(pid, 'cmdline').replaceAll('\0', ' ').trim(),
      environment: procFile(pid, 'environ').split('\0'),
      isAlive: () => identity !== undefined && processIdentity(pid) === identity,
    };
  });
}

function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return ''; // It has just ended.
  }
}
