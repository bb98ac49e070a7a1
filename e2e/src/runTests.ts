// `npm test`. The tests spend half their time waiting, so several runs of mocha go side by side. Mocha's own parallel
// mode would stop and start the shared mesh for every file.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { globSync } from 'tinyglobby';

/** A file runs in the first lane that matches it. They take about equally long. */
const LANES = [
  /^(e2e\/test\/(deploy|launcher|storedData|supervisor|memory)|deploy|supervisor|bench|agent|policy|worker)\//,
  /^e2e\/test\/(web|gateway)\//,
  /./,
];
/** Cleaning up is over by the summary, so a process that lives on for this long has leaked a handle. */
const EXIT_WAIT_MS = 30_000;
const SUMMARY = /^(\d+) passed, (\d+) failed$/;

interface Tally {
  passed: number;
  failed: number;
  /** What mocha says after the last test, which is held back so that all failures stand together at the end. */
  epilogue: string[];
}

async function runLane(files: string[], lane: number): Promise<Tally> {
  const mocha = spawn('mocha', [...files, ...process.argv.slice(2)], {
    cwd: CHECKOUT,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(mocha, 'close');
  const tally: Tally = { passed: 0, failed: 0, epilogue: [] };
  const lines = createInterface({ input: mocha.stdout });
  let exitTimer: NodeJS.Timeout | undefined;
  const endHungLane = (): void => {
    tally.failed++;
    tally.epilogue.push(
      `  Lane ${lane + 1} did not end after its last test: one left a timer, socket or process open.`,
    );
    // Mocha passes only this signal on to the process that runs the tests.
    mocha.kill('SIGINT');
    // A process that it left behind may hold the pipe open.
    lines.close();
    mocha.stdout.destroy();
  };
  for await (const line of lines) {
    const [, passed, failed] = SUMMARY.exec(line) ?? [];
    if (passed) exitTimer ??= setTimeout(endHungLane, EXIT_WAIT_MS);
    if (passed) Object.assign(tally, { passed: Number(passed), failed: Number(failed) });
    else if (tally.epilogue.length > 0 || /^ {2}\d+ passing \(/.test(line)) tally.epilogue.push(line);
    else if (line) console.log(`[${lane + 1}] ${line}`);
  }
  const [code, signal] = (await closed) as [number | null, string | null];
  clearTimeout(exitTimer);
  if (code !== 0 && tally.failed === 0) {
    tally.failed = 1;
    tally.epilogue.push(`  Lane ${lane + 1} was cut short (${signal ?? `exit code ${code}`}).`);
  }
  return tally;
}

// The shared mesh starts at its first use, and then takes CPU until the lane ends. So the files that use it come last.
const usesSharedMesh = (file: string): boolean => readFileSync(join(CHECKOUT, file), 'utf8').includes('sharedMesh');
const files = globSync('*/test/**/*.test.ts', { cwd: CHECKOUT })
  .sort()
  .sort((a, b) => Number(usesSharedMesh(a)) - Number(usesSharedMesh(b)));
const filesOf = (lane: number): string[] => files.filter((file) => LANES.findIndex((one) => one.test(file)) === lane);
const tallies = await Promise.all(LANES.map((_, lane) => runLane(filesOf(lane), lane)));
const total = (kind: 'passed' | 'failed'): number => tallies.reduce((sum, tally) => sum + tally[kind], 0);

console.log(`\n${tallies.flatMap(({ epilogue }) => epilogue).join('\n')}`);
console.log(`${total('passed')} passed, ${total('failed')} failed`);
process.exitCode = total('failed') > 0 ? 1 : 0;
