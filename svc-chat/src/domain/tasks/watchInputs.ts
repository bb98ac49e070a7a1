import type { Principal } from '@nythronix/kit/service/principal';
import type { Database } from '@nythronix/kit/service/store/database';
import type { Wakeups } from '@nythronix/kit/service/wakeups';
import type { WatchInputsRequest, WatchInputsResponse } from '@nythronix/proto/chat';
import { findInputSequences } from '../../store/taskInputs.ts';
import { topics } from '../topics.ts';
import { liveTask } from './liveTask.ts';

/** How a worker hears of a message while its card waits. Every input is an entry of the log, so the log's wake-ups do. */
export async function* watchInputs(
  { database, wakeups }: { database: Database; wakeups: Wakeups },
  caller: Principal,
  { taskId, afterSequence }: WatchInputsRequest,
  signal: AbortSignal,
): AsyncGenerator<WatchInputsResponse> {
  const { channelId } = await liveTask(database, caller, taskId);
  for await (const _ of wakeups.watch([topics.log(channelId)], signal)) {
    const arrived = (await findInputSequences(database, taskId, afterSequence)).length > 0;
    yield { arrived };
    if (arrived) return;
  }
}
