import type { Translation } from '@nythronix/policy/phrase';
import type { THREADS } from './threads.ts';

export const THREADS_RU: Translation<typeof THREADS> = {
  'thread.not_found': 'Такого треда здесь нет. Проверьте его id и канал.',
  'thread.change_running':
    'В этом треде ещё выполняется подтверждённое изменение. Дождитесь результата или сначала остановите его.',
  'request.invalid/two_threads': 'Сообщение либо начинает тред, либо идёт в существующий.',
  'request.invalid/thread_and_main_line': 'Запросите либо один тред, либо основную ленту.',
  'request.invalid/thread_source': 'Новый тред можно начать только с записи его же канала.',
  'thread.waits.paused': '{worker} в этом канале на паузе.',
  'thread.waits.stopped': '{worker} остановлен.',
  'thread.waits.offline': '{worker} офлайн.',
  'thread.waits.busy': '{worker} занят {count} {count|тредом|тредами|тредами} и возьмёт этот, когда освободится место.',
  'thread.waits.no_worker': 'В этом канале нет воркера.',
  'thread.waits.alert_limit': 'Этот хук пока исчерпал лимит задач. Алерты собираются здесь и попадут в следующую.',
  'withdrawn.thread_closed': '{by} остановил(а) или закрыл(а) её тред.',
  'notice.thread.taken': '{by} взял(а) этот тред.',
  'notice.thread.released': '{by} оставил(а) этот тред без ответственного.',
  'notice.thread.resolved': '{by} закрыл(а) этот тред.',
  'notice.thread.reopened': '{by} снова открыл(а) этот тред.',
  'notice.channel.no_worker':
    'В этом канале нет воркера, поэтому сообщение прочтут только люди. Добавьте воркера или выполните команду сами через /run.',
};
