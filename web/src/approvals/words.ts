import { defineWords } from '../i18n/defineWords.ts';

export const words = defineWords({
  command: ['Command that will run', 'Команда, которая выполнится'],
  decidedCommand: ['Command', 'Команда'],
  skillCall: ['Tool call that will be made', 'Вызов инструмента, который выполнится'],
  why: ['Why', 'Зачем'],
  willRunOn: ['will run on', 'выполнится на'],
  decidedTargets: ['Machines', 'Машины'],
  runAs: [(users: string) => `as ${users}`, (users: string) => `от имени ${users}`],
  timeLimit: [(time: string) => `time limit ${time}`, (time: string) => `лимит времени ${time}`],
  approve: ['Approve', 'Подтвердить'],
  reject: ['Reject', 'Отклонить'],
  addComment: ['Add a comment', 'Добавить комментарий'],
  comment: ['Comment for the requester', 'Комментарий для запросившего'],
  editCommand: ['Edit the command', 'Изменить команду'],
  editHint: [
    'This replaces the card with a new one, which is classified afresh and still needs approval.',
    'Карточку заменит новая: она будет классифицирована заново и тоже потребует подтверждения.',
  ],
  editCheck: ['Check, which must pass after the change', 'Проверка, которая должна пройти после изменения'],
  editedBy: ['Edited by', 'Изменил(а)'],
  halted: ['halted', 'остановлено'],
  retry: [
    'A retry of a halted rollout, on the machines where it did not succeed.',
    'Повтор остановленной раскатки на машинах, где она не удалась.',
  ],
  offline: [
    (names: string) => `Offline now: ${names}. Nothing runs there unless its agent is back in time.`,
    (names: string) => `Сейчас офлайн: ${names}. Если агент не вернётся вовремя, там ничего не выполнится.`,
  ],
  revoked: [
    (names: string) => `Revoked: ${names}. Nothing will run there.`,
    (names: string) => `Отозвано: ${names}. Там ничего не выполнится.`,
  ],
  renamed: [
    (names: string) => `Renamed since this was asked for: ${names}. It runs on the same machine, under its new name.`,
    (names: string) => `Переименовано после запроса: ${names}. Выполнится на той же машине, под её новым именем.`,
  ],
  generatedCommand: ['The command that makes this edit', 'Команда, которая внесёт эту правку'],
  showDiff: ['Read the diff first', 'Сначала к правке'],
  showCommand: ['Read the command first', 'Сначала к команде'],
  unsentComment: ['Your comment, which was not sent', 'Ваш комментарий, который не был отправлен'],
  tryMachine: ['On which machine', 'На какой машине'],
  tryMachineHint: [
    'Rules about labels, and what a machine allows, count only once you choose one.',
    'Правила о метках и ограничения машины учитываются, только если она выбрана.',
  ],
  copyLink: ['Copy a link to this card', 'Копировать ссылку на карточку'],
  timeLeft: [(time: string) => `${time} left`, (time: string) => `осталось ${time}`],
  fileEdit: ['Edit of', 'Правка файла'],
  check: [(time: string) => `Check, retried for ${time}`, (time: string) => `Проверка, с повторами до ${time}`],
  rollback: ['Rollback, if the check never passes', 'Откат, если проверка не пройдёт'],
  requireConnection: [
    'It also rolls back if the machine can no longer reach the server.',
    'Откат выполнится и в том случае, если машина потеряет связь с сервером.',
  ],
  rollout: [
    (batch: number, deadline: string) =>
      `One canary, then batches of ${batch}. It halts at the first failure, and starts no machine later than ${deadline} after approval.`,
    (batch: number, deadline: string) =>
      `Сначала одна машина, затем партии по ${batch}. Остановка при первой ошибке; через ${deadline} после подтверждения новые запуски прекращаются.`,
  ],
  opaque: [
    'This runs code that the policy cannot see through. It could do anything.',
    'Здесь запускается код, который политика не может разобрать. Он может сделать что угодно.',
  ],
  suspicious: [
    'This text holds invisible or look-alike characters. They are shown in red, as escapes.',
    'В тексте есть невидимые или подменные символы. Они показаны красным, в виде кодов.',
  ],
  categories: ['Categories', 'Категории'],
  requestedBy: ['Requested by', 'Запросил'],
  onBehalfOf: [(names: string) => ` for ${names}`, (names: string) => ` по просьбе: ${names}`],
  whoCanApprove: ['Who can approve', 'Кто может подтвердить'],
  nobody: ['Nobody. Ask an admin to change the categories.', 'Никто. Попросите администратора изменить категории.'],
  twoPerson: [
    (count: number) => `Two people must approve, neither of them the one who asked. So far: ${count} of 2.`,
    (count: number) => `Нужны подтверждения двух человек, кроме того, кто просил. Пока: ${count} из 2.`,
  ],
  explain: ['Why it needs approval', 'Почему нужно подтверждение'],
  read: ['read', 'чтение'],
  viewerCannot: ['A viewer cannot decide cards.', 'Наблюдатель не принимает решений по карточкам.'],
  lacksCategories: [
    (names: string) => `You cannot approve this: your approval categories do not include ${names}.`,
    (names: string) => `Вы не можете подтвердить: в ваших категориях нет ${names}.`,
  ],
  askedYourself: [
    'You asked for this, so two other people must approve it.',
    'Вы сами просили об этом, поэтому подтвердить должны двое других.',
  ],
  alreadyApproved: ['You have approved. It waits for a second person.', 'Вы подтвердили. Нужен второй человек.'],
  approvedBy: [(name: string) => `Approved by ${name}`, (name: string) => `Подтвердил(а) ${name}`],
  rejectedBy: [(name: string) => `Rejected by ${name}`, (name: string) => `Отклонил(а) ${name}`],
  nothingRan: ['Nothing ran.', 'Ничего не выполнялось.'],
  notRunYet: ['It has not run yet.', 'Пока не выполнялась.'],
  openNewCard: ['Open the card that replaced it', 'Открыть новую карточку'],
  openOldCard: ['An edit of an earlier card', 'Это правка прежней карточки'],
  waiting: ['Waiting', 'Ждут решения'],
  history: ['History', 'История'],
  allCards: ['All cards', 'Все карточки'],
  nothingWaits: ['Nothing waits for a decision', 'Ничто не ждёт решения'],
  noCards: ['No cards yet', 'Карточек пока не было'],
  inboxHint: [
    'Safe reads run at once. Anything else, from any channel, waits here for a person.',
    'Безопасное чтение выполняется сразу. Всё остальное из всех каналов ждёт человека здесь.',
  ],
  notifyMe: ['Notify me', 'Уведомлять меня'],
});

export const stateWords = defineWords({
  APPROVAL_STATE_PENDING: ['approval needed', 'нужно подтверждение'],
  APPROVAL_STATE_APPROVED: ['approved', 'подтверждено'],
  APPROVAL_STATE_REJECTED: ['rejected', 'отклонено'],
  APPROVAL_STATE_EXPIRED: ['expired undecided', 'срок истёк'],
  APPROVAL_STATE_WITHDRAWN: ['withdrawn', 'отозвано'],
  APPROVAL_STATE_SUPERSEDED: ['replaced by an edit', 'заменено правкой'],
});
