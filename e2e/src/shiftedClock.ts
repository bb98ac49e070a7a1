import { writeFileSync } from 'node:fs';
import { temporaryFolder } from './temporaryFolder.ts';

/** A Node process that gets `env` has a clock that runs ahead by what `set` said before it started. */
export function shiftedClock(): { env: Record<string, string>; set: (aheadMs: number) => void } {
  const path = `${temporaryFolder()}/shift.cjs`;
  const set = (aheadMs: number): void =>
    writeFileSync(
      path,
      `globalThis.Date = class extends Date {
        constructor(...args) { super(...(args.length > 0 ? args : [Date.now() + ${aheadMs}])); }
      };`,
    );
  set(0);
  return { env: { NODE_OPTIONS: `--require ${path}` }, set };
}
