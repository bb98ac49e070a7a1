import type { Message } from '@nythronix/proto/chat';
import { language } from '../i18n/language.ts';
import { wordFor } from '../i18n/wordFor.ts';

/** The server's own line is English. */
const RUSSIAN: Record<string, string> = {
  'channel.renamed': '{by} переименовал(а) канал в {name}.',
  'channel.archived': '{by} отправил(а) канал в архив.',
  'channel.restored': '{by} восстановил(а) канал.',
  'worker.added': '{by} добавил(а) воркера {worker}.',
  'worker.removed': '{by} убрал(а) воркера {worker}.',
  'worker.paused': '{by} поставил(а) {worker} на паузу. Текущую задачу он закончит, новые сообщения подождут.',
  'worker.resumed': '{by} снял(а) {worker} с паузы.',
  'worker.restarted': '{by} перезапустил(а) {worker}. Его задачи продолжатся, когда он вернётся.',
  'worker.not_member': 'Воркера {worker} нет в этом канале. Добавьте его и спросите снова.',
  'task.waiting_paused': '{worker} здесь на паузе. Он ответит по порядку, когда нажмут «Продолжить».',
  'task.waiting_stopped': '{worker} остановлен. Он ответит по порядку, когда его запустят в разделе «Воркеры».',
  'task.waiting_offline': '{worker} офлайн. Он ответит по порядку, когда вернётся.',
  'alert.storm': '{hook} шлёт шторм алертов. Несколько минут новые будут приходить сводкой, а не по одному.',
  'alert.held': 'Всё ещё активных алертов от {hook}: {count}.',
  'schedule.skipped': 'Расписание «{schedule}» пропускается, пока не начнётся его прошлая задача.',
  'run.refused': '/run не выполнена. {message}',
  'task.stopping': '{by} запросил(а) отмену изменения, которое выполнял {worker}.',
  'task.steering_dropped':
    'Сообщений, снятых вместе с остановленной задачей: {count}. {worker} мог их не прочитать: повторите то, что ещё нужно.',
  'task.hop_limit': 'Воркеры исчерпали лимит передач ({limit}), и {worker} вопроса не получил. Напишите ему сами.',
};

export function noticeText({ notice, text }: Message): string {
  const template = language === 'ru' && notice && wordFor(RUSSIAN, notice.code);
  return template ? template.replace(/\{(\w+)\}/g, (_, name: string) => notice.values[name] ?? '') : text;
}
