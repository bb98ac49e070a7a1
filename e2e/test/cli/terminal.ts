import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { baseEnvironment } from '@nythronix/deploy/processes/baseEnvironment';
import { atEndOfFile } from '../../src/cleanups.ts';

/** Runs nyx on a pseudo-terminal, which util-linux's `script` provides. */
export function nyxInTerminal(profilePath: string, args: string) {
  const env = { ...baseEnvironment(), NYX_CONFIG: profilePath, NODE: process.execPath, SHELL: '/bin/sh' };
  const child = spawn('script', ['-qec', `exec "$NODE" bin/nyx.mjs ${args}`, '/dev/null'], { env, cwd: CHECKOUT });
  atEndOfFile(() => child.kill());
  let screen = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (screen += text));
  return {
    screen: () => screen,
    type: (keys: string) => child.stdin.write(keys),
    exitCode: once(child, 'close').then(([code]) => code),
  };
}
