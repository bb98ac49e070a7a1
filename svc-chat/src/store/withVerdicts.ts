import { withVerdict } from '@nythronix/kit/common/verdict';
import type { Session } from '@nythronix/kit/service/store/session';
import { Message, type TaskChange } from '@nythronix/proto/chat';
import type { Execution } from '@nythronix/proto/exec';

/** Release 0.1.0 logged executions with no verdict. The log is never rewritten, so they get theirs as they are read. */
export function withVerdicts<Entry extends Partial<Pick<Message, 'execution' | 'fleetRun'>>>(entry: Entry): Entry {
  const { execution, fleetRun } = entry;
  if (execution) return { ...entry, execution: withVerdict(execution) };
  if (!fleetRun) return entry;
  const groups = fleetRun.groups.map((group) => ({ ...group, sample: group.sample && withVerdict(group.sample) }));
  return { ...entry, fleetRun: { ...fleetRun, groups } };
}

/** A task's end of that release lists only exit codes. The verdicts are those of the executions logged before it. */
export async function fillTaskVerdicts({ manager }: Session, messages: Message[]): Promise<void> {
  const lacksVerdict = ({ verdict, state }: TaskChange): boolean =>
    verdict === 'VERDICT_UNSPECIFIED' && state !== 'EXECUTION_STATE_RUNNING';
  const tasks = messages.flatMap(({ task }) => (task?.changes.some(lacksVerdict) ? task : []));
  if (tasks.length === 0) return;
  const rows = await manager.query<{ message: Buffer }[]>(
    `SELECT message FROM chat_records JOIN chat_messages USING (channel_id, sequence)
     WHERE chat_records.task_id IN (?) AND kind = 'change'`,
    [tasks.map(({ id }) => id)],
  );
  const logged = rows.map((row) => withVerdicts(Message.decode(row.message)));
  for (const { id, changes } of tasks) {
    for (const change of changes.filter(lacksVerdict)) {
      const [found] = logged.flatMap((message) => (message.taskId === id && executionOf(change, message)) || []);
      if (found) Object.assign(change, { verdict: found.verdict, cause: found.cause });
    }
  }
}

function executionOf(change: TaskChange, { execution, fleetRun }: Message): Execution | undefined {
  if (execution) return execution.id === change.executionId ? execution : undefined;
  return fleetRun?.groups.find(
    ({ sample, machineNames }) =>
      sample?.id === change.executionId ||
      (!change.executionId && fleetRun.command === change.command && machineNames.includes(change.machineName)),
  )?.sample;
}
