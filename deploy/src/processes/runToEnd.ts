import { execFile, type ExecFileOptions } from 'node:child_process';
import { basename } from 'node:path';

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
const QUOTED_OUTPUT_CHARACTERS = 4000;

/** Runs a program and returns its stdout. If it fails, the error quotes the end of what it printed. */
export function runToEnd(command: string, args: string[], options: ExecFileOptions = {}): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(command, args, { maxBuffer: MAX_OUTPUT_BYTES, ...options, encoding: 'utf8' }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const output = `${stdout}${stderr}`.trim().slice(-QUOTED_OUTPUT_CHARACTERS) || error.message;
      reject(new Error(`${basename(command)} failed:\n${output}`, { cause: error }));
    }).stdin?.end();
  });
}
