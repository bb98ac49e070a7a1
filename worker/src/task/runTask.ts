import { hasCode, messageOf, NyxError, Status } from '@nythronix/kit/common/errors';
import { Caller } from '../controlPlane.ts';
import { Journal } from './journal.ts';
import type { Lease } from './leases.ts';
import { GiveUp, isToldInChannel } from './limits.ts';
import { TaskLoop } from './taskLoop.ts';
import type { WorkerParts } from './workerParts.ts';

const NO_PROFILE =
  'I have no model to think with. Give the supervisor `LITELLM_BASE_URL`, `LITELLM_API_KEY` and `LITELLM_MODEL` ' +
  '(for `npm start`, set them in its environment), or add this organization to the file that ' +
  '`NYX_LLM_PROFILES_FILE` names.';
const MEANWHILE = 'Meanwhile `/run <command>` works without me.';

/** Takes a task to its end, which is an answer or a reason and never silence. It does not reject. */
export async function runTask(lease: Lease, parts: WorkerParts, signal: AbortSignal): Promise<void> {
  const { plane, model, profileProblem, secrets, log } = parts;
  const taskId = lease.task.id;
  const caller = new Caller(signal);
  let journal: Journal | undefined;

  async function conclude(): Promise<{ text: string; failed: boolean }> {
    try {
      journal = await Journal.load({ taskId, plane, caller, secrets });
      if (!model) throw new GiveUp(`${profileProblem ?? NO_PROFILE} ${MEANWHILE}`);
      return { text: await new TaskLoop({ ...parts, model, lease, caller, journal }).run(), failed: false };
    } catch (error) {
      if (isOver(error)) throw error;
      if (isToldInChannel(error)) return { text: error.message, failed: true };
      log.error({ taskId, err: secrets.scrub(error instanceof Error ? error.stack : error) }, 'a task failed');
      return { text: `I could not go on: ${messageOf(error)}`, failed: true };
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
