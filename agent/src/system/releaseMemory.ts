import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Libc } from './libc.ts';

let collectGarbage: (() => void) | undefined;
let libc: Libc | null | undefined;

/** An idle process has no cause to collect its garbage, and the C library keeps what a finished thread has freed. */
export function releaseMemory(): void {
  setFlagsFromString('--expose-gc');
  (collectGarbage ??= runInNewContext('gc') as () => void)();
  try {
    if (libc === undefined) libc = new Libc();
  } catch {
    libc = null; // The agent has said at its start that this system has another C library.
  }
  libc?.call('malloc_trim', 0);
}
