import { hasCode, messageOf, NyxError, phraseOf, Status } from '@nythronix/kit/common/errors';
import { type Phrase, phrase } from '@nythronix/kit/common/phrase';
import type { FinishTaskRequest } from '@nythronix/proto/chat';
import { Caller } from '../controlPlane.ts';
import { Journal } from './journal.ts';
import type { Lease } from './leases.ts';
import { GiveUp, isToldInChannel } from './limits.ts';
import { TaskLoop } from './taskLoop.ts';
import type { WorkerParts } from './workerParts.ts';

type Ending = Pick<FinishTaskRequest, 'text' | 'textPhrase' | 'failed'>;

const failure = (why: Phrase): Ending => ({ text: why.text, textPhrase: why, failed: true });

/** Takes a task to its end, which is an answer or a reason and never silence. It does not reject. */
export async function runTask(lease: Lease, parts: WorkerParts, signal: AbortSignal): Promise<void> {
  const { plane, model, profileProblem, secrets, log } = parts;
  const taskId = lease.task.id;
  const caller = new Caller(signal);
  let journal: Journal | undefined;

  async function conclude(): Promise<Ending> {
    try {
      journal = await Journal.load({ taskId, plane, caller, secrets });
      if (!model) throw new GiveUp(phrase('gave_up.no_model', { why: profileProblem ?? phrase('gave_up.no_profile') }));
      return {
        text: await new TaskLoop({ ...parts, model, lease, caller, journal }).run(),
        textPhrase: undefined,
        failed: false,
      };
    } catch (error) {
      if (isOver(error)) throw error;
      if (isToldInChannel(error)) return failure(error.phrase);
      log.error({ taskId, err: secrets.scrub(error instanceof Error ? error.stack : error) }, 'a task failed');
      return failure(phrase('gave_up.fault', { cause: phraseOf(error) }));
    }
  }

  function isOver(error: unknown): boolean {
    const isVoid = error instanceof NyxError && error.status === Status.UNAUTHENTICATED;
    return signal.aborted || isVoid || hasCode(error, 'task.not_live', 'worker.stale_epoch');
  }

  try {
    const ending = secrets.scrub(await conclude());
    const lastInputSequence = Math.max(journal?.lastInputSequence ?? 0, lease.task.firstSequence);
    await caller.call(plane.tasks.finishTask, { taskId, ...ending, lastInputSequence });
  } catch (error) {
    if (!isOver(error)) log.error({ taskId }, `a task could not be ended: ${secrets.scrub(messageOf(error))}`);
  }
}
