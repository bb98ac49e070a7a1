import type { Notice } from '@nythronix/proto/chat';

/** Everything that the product itself says in a channel. Clients word the same codes in other languages. */
const WORDINGS = {
  'channel.renamed': (v: { by: string; name: string }) => `${v.by} renamed the channel to ${v.name}.`,
  'channel.archived': (v: { by: string }) => `${v.by} archived the channel.`,
  'channel.restored': (v: { by: string }) => `${v.by} restored the channel.`,
  'worker.added': (v: ByAndWorker) => `${v.by} added ${v.worker}.`,
  'worker.removed': (v: ByAndWorker) => `${v.by} removed ${v.worker}.`,
  'worker.paused': (v: ByAndWorker) => `${v.by} paused ${v.worker}. It finishes its task, and new messages wait.`,
  'worker.resumed': (v: ByAndWorker) => `${v.by} resumed ${v.worker}.`,
  'worker.restarted': (v: ByAndWorker) => `${v.by} restarted ${v.worker}. Its tasks carry on when it is back.`,
  'worker.not_member': (v: OfWorker) => `${v.worker} is not in this channel. Add it, then ask again.`,
  'task.waiting_paused': (v: OfWorker) => `${v.worker} is paused here. It will answer, in order, after Resume.`,
  'task.waiting_stopped': (v: OfWorker) =>
    `${v.worker} is stopped. It will answer, in order, once it is started under Workers.`,
  'task.waiting_offline': (v: OfWorker) => `${v.worker} is offline. It will answer, in order, when it is back.`,
  'task.stopping': (v: ByAndWorker) => `${v.by} asked to cancel the change that ${v.worker} was running.`,
  'task.steering_dropped': (v: OfWorker & { count: string }) =>
    `Messages dropped with the stopped task: ${v.count}. ${v.worker} may not have read them, so send again what is still needed.`,
  'task.hop_limit': (v: OfWorker & { limit: string }) =>
    `The workers have reached the limit of ${v.limit} hand-offs, so ${v.worker} was not asked. Write to it yourself to go on.`,
  'alert.storm': (v: { hook: string }) =>
    `${v.hook} is sending a storm of alerts. For a few minutes, new ones are summed up instead of shown one by one.`,
  'alert.held': (v: { hook: string; count: string }) => `Alerts from ${v.hook} that are still firing: ${v.count}.`,
  'schedule.skipped': (v: { schedule: string }) => `${v.schedule} is skipped until its previous task has started.`,
};

interface OfWorker {
  worker: string;
}
interface ByAndWorker extends OfWorker {
  by: string;
}
type Code = keyof typeof WORDINGS;

export function notice<Given extends Code>(
  code: Given,
  values: Parameters<(typeof WORDINGS)[Given]>[0],
): { text: string; notice: Notice } {
  return { text: WORDINGS[code](values as never), notice: { code, values: { ...values } } };
}
