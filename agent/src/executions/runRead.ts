import { phrase, reasonFields } from '@nythronix/kit/common/phrase';
import { classify, prepareSqlParsers } from '@nythronix/policy';
import { NotARead } from '../reads/notARead.ts';
import { Read, type ReadOptions } from '../reads/read.ts';
import { TERMINATED_EXIT_CODE } from '../system/runner.ts';

export { NotARead };

/**
 * Judges a command again and runs it with no shell. Nothing runs unless every stage of it passes.
 * @throws NotARead
 */
export async function runRead(command: string, options: ReadOptions): Promise<number> {
  const { tuning, runner, signal } = options;
  await prepareSqlParsers(command);
  const classification = classify(command, tuning);
  if (!classification.plan) throw new NotARead(classification);
  if (classification.onlyConfined && !runner.confines) {
    throw new NotARead({ ...reasonFields(phrase('agent.unconfined')), categories: ['other'] });
  }

  const { pipelines } = classification.plan;
  const read = new Read(options);
  try {
    const checked = await read.resolve(pipelines.flatMap(({ stages }) => stages));
    let exitCode = 0;
    for (const [index, { runIf, stages }] of pipelines.entries()) {
      if (runIf !== 'always' && (runIf === 'success') !== (exitCode === 0)) continue;
      // The pipelines before this one took time, in which its paths may have changed.
      exitCode = await read.run(index === 0 ? checked.slice(0, stages.length) : await read.resolve(stages));
    }
    return exitCode;
  } catch (error) {
    if (signal.aborted) return TERMINATED_EXIT_CODE;
    throw error;
  } finally {
    read.end();
  }
}
