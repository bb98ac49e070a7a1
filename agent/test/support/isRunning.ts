import { existsSync, readFileSync } from 'node:fs';

/** A zombie has ended: in a container, nothing may be there to reap it. */
export function isRunning(pid: number | string) {
  const path = `/proc/${Number(pid)}/stat`;
  return existsSync(path) && !readFileSync(path, 'utf8').includes(') Z ');
}
