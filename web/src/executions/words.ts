import { ENGLISH, type VerdictPhrases } from '@nythronix/kit/common/verdictText';
import { defineWords } from '../i18n/defineWords.ts';

export const words = defineWords({
  steps: [(count: number) => `Steps: ${count}`, (count: number) => `Шагов: ${count}`],
  output: ['Output', 'Вывод'],
  noOutput: ['No output.', 'Вывода нет.'],
  copyOutput: ['Copy the output', 'Копировать вывод'],
  download: ['Download the output', 'Скачать вывод'],
  showAll: [(size: string) => `Show all ${size}`, (size: string) => `Показать целиком: ${size}`],
  onlyTheEnd: ['Only the end is shown. Download it to see all.', 'Показан только конец. Скачайте вывод целиком.'],
  truncated: [
    (size: string) => `The command printed ${size}, more than is kept.`,
    (size: string) => `Команда вывела ${size}: сохранена только часть.`,
  ],
  withheld: [
    (size: string) => `The output (${size}) is not stored, because the command reads a secret.`,
    (size: string) => `Вывод (${size}) не сохраняется: команда читает секрет.`,
  ],
  privateOutput: ['Only you see this output, and only this once.', 'Этот вывод видите только вы и только сейчас.'],
  expired: ['The output is past its retention time.', 'Срок хранения вывода истёк.'],
  cancelCommand: ['Cancel the command', 'Прервать команду'],
  cancelConsequence: [
    'Its processes are killed. A change may be left half done.',
    'Её процессы будут завершены. Изменение может остаться незаконченным.',
  ],
  passed: ['passed', 'успешно'],
  failed: ['failed', 'ошибка'],
  attempts: [(count: number) => `attempts: ${count}`, (count: number) => `попыток: ${count}`],
  progress: ['Progress', 'Ход выполнения'],
  succeededOf: [
    (count: number, total: number) => `${count} of ${total} succeeded`,
    (count: number, total: number) => `успешно: ${count} из ${total}`,
  ],
  failedCount: [(count: number) => `${count} failed`, (count: number) => `с ошибкой: ${count}`],
  halted: ['halted', 'остановлено'],
  runningOn: ['Running on', 'Выполняется на'],
  notStarted: ['Not started', 'Не начато'],
  halt: ['Start no more', 'Больше не запускать'],
  skipped: ['Left out, as it had succeeded there', 'Пропущены: там уже выполнено'],
  openRetry: ['Open the retry card', 'Открыть карточку повтора'],
  retryRest: ['Retry the rest', 'Повторить на оставшихся'],
});

export const guardStepWords = defineWords({
  GUARD_STEP_KIND_CHECK: ['Check', 'Проверка'],
  GUARD_STEP_KIND_CONNECTION: ['Connection to the server', 'Связь с сервером'],
  GUARD_STEP_KIND_ROLLBACK: ['Rollback', 'Откат'],
});

const RUSSIAN: VerdictPhrases = {
  starting: 'запускается',
  running: 'выполняется',
  stopping: 'прерывается',
  succeeded: 'успешно',
  failed: 'ошибка',
  exit: (code) => `код ${code}`,
  timedOut: 'время вышло',
  cancelled: (name) => (name ? `прервал(а) ${name}` : 'прервана'),
  checkFailed: 'проверка не прошла',
  rolledBack: 'выполнен откат',
  rollbackFailed: 'откат не удался',
  notStarted: 'не выполнялась',
  unknown: 'исход неизвестен',
  nothingWritten: 'ничего не записано',
  interrupted: 'оборвалась',

  whyTimedOut: (secs) => `Команда завершена по лимиту времени${secs ? ` в ${secs} с` : ''}.`,
  whyCancelled: (name) =>
    `${name ? `${name} прервал(а) команду` : 'Команду прервали'}, она могла выполниться не до конца.`,
  whyCancelledEarly: (name) => `${name ? `${name} отменил(а) команду` : 'Команду отменили'} до запуска.`,
  whyFailedDespiteCheck: 'Команда завершилась с ошибкой, хотя проверка прошла. Отката не было.',
  whyNotRolledBack: 'Отката не было, поэтому изменение осталось в силе.',
  whyRolledBack: 'Изменение отменено откатом.',
  whyRollbackFailed: 'Откат не удался, поэтому изменение осталось в силе, целиком или частично.',
  whyUnknown: 'Команда могла выполниться. Проверьте машину, прежде чем повторять.',
  plan: {
    stepFailed: (step) => `Шаг ${step} не удался.`,
    stepLost: (step) => `Чем закончился шаг ${step}, неизвестно.`,
    applyFailed: 'Применить не удалось.',
    undoFailed: (step) => `Отменить шаг ${step} не удалось.`,
    reapplyFailed: 'Применить после отмены не удалось.',
    undone: (steps) => `Отменены шаги: ${steps}.`,
    inPlace: (steps) => `Остались в силе шаги: ${steps}.`,
    well: 'Теперь проверка проходит.',
    unwell: 'Проверка по-прежнему не проходит: машина не в порядке.',
  },
  failedSteps: {
    GUARD_STEP_KIND_CHECK: 'Проверка не прошла.',
    GUARD_STEP_KIND_CONNECTION: 'Машина потеряла связь с сервером.',
  },
  causes: {
    'agent.stopped': 'Агент был остановлен во время выполнения.',
    'upgrade.done': 'Новая версия агента работает и подключена.',
    'upgrade.not_needed': 'У агента уже была эта версия.',
    'upgrade.went_back': 'Новая версия агента не подключилась, поэтому снова работает старая.',
    'upgrade.interrupted': 'Обновление прервалось, например из-за перезагрузки, поэтому снова работает старая версия.',
    'upgrade.not_switched': 'Переключить версию не удалось. Какая из них работает, видно в списке машин.',
    'agent.restarted': 'Агент перезапустился во время выполнения.',
    'edit.file_changed': 'Файл успел измениться, поэтому ничего не записано.',
    'edit.not_written': 'Записать правку не удалось, файл остался прежним.',
    'read.memory_cap': 'Чтение остановлено: исчерпан лимит памяти.',
    'read.temporary_cap': 'Чтение остановлено: исчерпан лимит временных файлов.',
    'read.confined':
      'Чтению было в чём-то отказано. С подтверждением оно выполнится без изоляции: карточку создаёт /run --ask.',
    'read.partial': 'Данные могут быть неполными: для остального нужен sudo или агент, установленный с --inspect.',
    'plan.overdue': 'Агента не было больше часа, поэтому он не стал продолжать план.',
    'rollback.interrupted': 'Машина отключилась во время отката, и заново он не запускался.',
    'rollback.overdue': 'Откат опоздал больше чем на час, поэтому ему нужно новое подтверждение.',
    'machine.offline': 'Машина была офлайн. Проверьте её агента.',
    'machine.revoked': 'Машина отозвана. Подключите её заново с новым токеном.',
    'machine.reads_only': 'Владелец машины разрешает на ней только чтение.',
    'machine.busy': 'Машина занята другими командами.',
    'exec.no_report': 'Агент не сообщил результат.',
    'exec.interrupted': 'Запуск прервался на сервере.',
    'policy.denied': 'Политика запрещает эту команду.',
  },

  haltedAt: (machine, verdict) => `Остановлено на ${machine}: ${verdict}.`,
  unwellAfterSoak: (machine) =>
    `Раскатка остановлена после паузы: повторная проверка на ${machine} не прошла. Ничего не откачено.`,
  haltedBy: (name) => `${name} запретил(а) новые запуски.`,
  stoppedBy: (name) => `Остановил(а) ${name}.`,
};

export const { verdictPhrases } = defineWords({ verdictPhrases: [ENGLISH, RUSSIAN] });
