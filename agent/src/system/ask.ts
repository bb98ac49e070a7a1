import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { SYSTEM_PATH } from '@nythronix/policy/systemPath';

const TIMEOUT_MS = 5000;

/** What one of the system's tools prints, whether or not it succeeds. Empty if it is not installed. */
export async function ask(argv: string[], signal?: AbortSignal): Promise<string> {
  return (await answerOf(argv, signal)).stdout;
}

/** `exitCode` is a name such as ENOENT if it did not start, and unset if it took too long. */
export function answerOf(
  [program = '', ...args]: string[],
  signal?: AbortSignal,
): Promise<{ stdout: string; exitCode?: number | string | null }> {
  const options = { env: { PATH: SYSTEM_PATH, LC_ALL: 'C' }, cwd: '/', timeout: TIMEOUT_MS, signal };
  return new Promise((resolve) =>
    execFile(program, args, options, (error, stdout) => resolve({ stdout, exitCode: error ? error.code : 0 })),
  );
}

/** Where a program of this name is installed. */
export function pathOf(name: string): string | undefined {
  return SYSTEM_PATH.split(':')
    .map((folder) => `${folder}/${name}`)
    .find((path) => existsSync(path));
}
