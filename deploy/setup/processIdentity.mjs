import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** Names a live process by its id and start time, so that a reused id is not mistaken for it. */
export function processIdentity(pid) {
  const startTime = process.platform === 'linux' ? startTimeFromProc(pid) : startTimeFromPs(pid);
  return startTime ? `${pid}-${startTime}` : undefined;
}

export function pidOf(identity) {
  return Number.parseInt(identity, 10);
}

export function isAlive(identity) {
  return processIdentity(pidOf(identity)) === identity;
}

function startTimeFromProc(pid) {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return state === 'Z' ? undefined : fields[18];
  } catch {
    return undefined;
  }
}

function startTimeFromPs(pid) {
  const { stdout } = spawnSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], { encoding: 'utf8', env: {} });
  return stdout.replaceAll(/\W/g, '');
}
