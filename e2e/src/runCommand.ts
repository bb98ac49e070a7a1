import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { baseEnvironment } from '@nythronix/deploy/processes/baseEnvironment';
import { NO_EXTRA_CAS } from './testSettings.ts';

export interface CommandOptions {
  /** What it reads from stdin. */
  input?: string;
  /** Added to a minimal environment. */
  env?: Record<string, string | undefined>;
  cwd?: string;
  signal?: AbortSignal;
}

export interface CommandResult {
  exitCode: number | null;
  stdout: string;
  stderr: string;
  /** Its stdout, parsed when this is read. */
  readonly json: unknown;
}

/** Runs a program to its end. A non-zero exit is a result, not an error. */
export async function runCommand(
  command: string,
  args: string[],
  options: CommandOptions = {},
): Promise<CommandResult> {
  const { input, env, cwd, signal } = options;
  const child = spawn(command, args, { env: { ...baseEnvironment(), ...env }, cwd, signal });
  child.stdin.on('error', () => {}).end(input); // It may exit without reading.
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return Object.defineProperty({ exitCode: child.exitCode, stdout, stderr }, 'json', {
    get(): unknown {
      try {
        return JSON.parse(stdout);
      } catch (error) {
        throw new Error(`Exit code ${child.exitCode}, and no JSON in:\n${stdout}${stderr}`, { cause: error });
      }
    },
  }) as CommandResult;
}

/** Runs the built CLI with the given profile. */
export function runNyx(profilePath: string, args: string[], options: CommandOptions = {}): Promise<CommandResult> {
  const env = { ...NO_EXTRA_CAS, NYX_CONFIG: profilePath, ...options.env };
  return runCommand(process.execPath, [join(CHECKOUT, 'bin/nyx.mjs'), ...args], { ...options, env });
}
