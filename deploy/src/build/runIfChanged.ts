import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { glob } from 'tinyglobby';
import { withProgress } from '../withProgress.ts';
import { CHECKOUT } from './checkout.ts';

export interface BuildStep {
  activity: string;
  /** Globs, relative to the checkout, of everything that the output depends on. */
  inputs: string[];
  output: string;
  run(): Promise<unknown>;
}

/** Runs the step unless its output exists and was made from the same inputs. */
export async function runIfChanged(step: BuildStep): Promise<void> {
  const stamp = join(CHECKOUT, 'dist/.stamps', step.output.replaceAll('/', '-'));
  const hash = await hashFiles(step.inputs);
  if (existsSync(join(CHECKOUT, step.output)) && existsSync(stamp) && readFileSync(stamp, 'utf8') === hash) return;

  await rm(stamp, { force: true }); // An interrupted step leaves an output that matches no inputs.
  await withProgress(step.activity, () => step.run());
  await mkdir(dirname(stamp), { recursive: true });
  await writeFile(stamp, hash);
}

async function hashFiles(patterns: string[]): Promise<string> {
  const hash = createHash('sha256');
  const paths = await glob(patterns, { cwd: CHECKOUT, ignore: ['**/node_modules/**', 'dist/**'] });
  for (const path of paths.sort()) hash.update(`\0${path}\0`).update(readFileSync(join(CHECKOUT, path)));
  return hash.digest('hex');
}
