import { classify, type PlannedPipeline, type ReadSystem, resolveStage, type Tuning } from '@nythronix/policy';
import { localSystem } from '@nythronix/policy/localSystem';
import { asAccount } from '../system/account.ts';
import type { Output } from '../system/output.ts';
import { type Program, type Runner, TERMINATED_EXIT_CODE } from '../system/runner.ts';
import { visibleMatches } from '../system/visibleMatches.ts';

/** On this machine the command is more than a read, whatever the server made of its text. */
export class NotARead extends Error {
  readonly categories: string[];

  constructor({ reason, categories }: { reason: string; categories: string[] }) {
    super(reason);
    this.categories = categories;
  }
}

interface ReadOptions {
  tuning: Partial<Tuning>;
  runner: Runner;
  output: Output;
  signal: AbortSignal;
}

interface Pipeline {
  runIf: PlannedPipeline['runIf'];
  programs: Program[];
}

/** Judges a command again and runs it with no shell. Nothing runs unless every stage of it passes. */
export async function runRead(command: string, options: ReadOptions): Promise<number> {
  const { tuning, runner, output, signal } = options;
  const classification = classify(command, tuning);
  if (!classification.plan) throw new NotARead(classification);

  const system = systemOf(options);
  // Looking at a path on a dead network mount may never return.
  const pipelines = await unlessAborted(
    Promise.all(classification.plan.pipelines.map((pipeline) => resolvePipeline(pipeline, system))),
    signal,
  );
  if (!pipelines) return TERMINATED_EXIT_CODE;

  let exitCode = 0;
  for (const { runIf, programs } of pipelines) {
    if (runIf === 'always' || (runIf === 'success') === (exitCode === 0)) {
      exitCode = await runner.runPipeline(programs, output, signal);
    }
  }
  return exitCode;
}

function systemOf({ tuning, runner: { account }, signal }: ReadOptions): ReadSystem {
  const asReader = (argv: string[]): string[] => asAccount(account, argv, { mayGainPrivileges: false });
  const system = localSystem({ cwd: account.cwd, home: account.home, tuning, asReader, signal });
  return {
    ...system,
    async glob(pattern, cwd) {
      const matches = await system.glob(pattern, cwd);
      return matches && visibleMatches(matches, { pattern, cwd, account, signal });
    },
  };
}

async function resolvePipeline({ runIf, stages }: PlannedPipeline, system: ReadSystem): Promise<Pipeline> {
  const resolved = await Promise.all(stages.map((stage) => resolveStage(stage, system)));
  const programs = resolved.map((stage) => {
    if (!stage.ok) throw new NotARead(stage);
    return stage;
  });
  return { runIf, programs };
}

function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value | undefined> {
  return new Promise((resolve, reject) => {
    if (signal.aborted) resolve(undefined);
    signal.addEventListener('abort', () => resolve(undefined));
    work.then(resolve, reject);
  });
}
