import type { Task, TaskChange } from '@nythronix/proto/chat';
import type { TaskRow } from '../../store/tasks.ts';

export function describeTask(task: TaskRow, channelName: string, changes: TaskChange[] = []): Task {
  const { id, state, channelId, threadId, workerId, workerName, firstSequence, askedBy, createTime } = task;
  const { promptTokens, completionTokens, cachedTokens } = task;
  return {
    id,
    state,
    channelId,
    channelName,
    threadId,
    workerId,
    workerName,
    firstSequence,
    askedBy,
    createTime,
    tokenUse: { promptTokens, completionTokens, cachedTokens },
    changes,
  };
}
