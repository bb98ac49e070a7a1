import { spawnSync } from 'node:child_process';

/** Stands in for the agent's runner, where `localSystem` needs to ask git. */
export async function runProgram([program, ...args]: string[], env: Record<string, string>) {
  const { status, stdout } = spawnSync(program, args, { env: { ...env, PATH: process.env.PATH }, encoding: 'utf8' });
  return { exitCode: status ?? 127, stdout };
}
