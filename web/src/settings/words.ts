import { defineWords } from '../i18n/defineWords.ts';

export const words = defineWords({
  policy: ['Policy', 'Политика'],
  tryCommand: ['Try a command', 'Проверить команду'],
  tryHint: ['The saved policy judges it. Nothing runs.', 'Её оценит сохранённая политика. Ничего не выполняется.'],
  rules: ['Rules', 'Правила'],
  rulesHint: [
    'Added to the built-in list of reads. An admin may tighten them; only an owner loosens them.',
    'Дополняют встроенный список чтений. Администратор может ужесточать правила, ослабляет их только владелец.',
  ],
  readCommands: ['Commands that count as reads', 'Команды, которые считаются чтением'],
  readCommandsHint: [
    'Commands or patterns, one a line, such as ctl show <name> [-n <number>]. They run unasked.',
    'Команды или шаблоны, по одному в строке, например ctl show <name> [-n <number>]. Выполняются без вопросов.',
  ],
  probeTargets: ['Targets for probes', 'Цели для проверок'],
  probeTargetsHint: [
    'Domains, address ranges and URL prefixes, one a line. curl, ping and dig reach them unasked.',
    'Домены, диапазоны адресов и префиксы URL, по одному в строке. curl, ping и dig обращаются к ним без вопросов.',
  ],
  deniedCommands: ['Commands that never run', 'Запрещённые команды'],
  deniedCommandsHint: [
    'One a line. No approval allows them.',
    'По одной в строке. Их не разрешит никакое подтверждение.',
  ],
  secretPaths: ['Paths that are secrets', 'Пути с секретами'],
  secretPathsHint: ['One a line. Reading them needs approval.', 'По одному в строке. Их чтение требует подтверждения.'],
  ruleSets: ['Ready sets of reads', 'Готовые наборы чтений'],
  twoPersonCategories: ['Categories that take two people', 'Категории, где нужны двое'],
  twoPersonLabels: ['Machines that take two people', 'Машины, где нужны двое'],
  twoPersonLabelsHint: ['Labels, one a line.', 'Метки, по одной в строке.'],

  presets: ['Presets', 'Пресеты'],
  presetsHint: ['Skills for a worker: instructions and MCP servers.', 'Скилы для воркера: инструкции и MCP-серверы.'],
  newPreset: ['New preset', 'Новый пресет'],
  builtIn: ['built in', 'встроенный'],
  duplicate: ['Make a copy', 'Сделать копию'],
  instructions: ['Instructions', 'Инструкции'],
  mcpServers: ['MCP servers', 'MCP-серверы'],
  mcpServersHint: [
    "Their names in the server's skills file, separated by commas.",
    'Их имена из файла скилов на сервере, через запятую.',
  ],
  deletePreset: ['Its instructions are lost.', 'Его инструкции будут потеряны.'],

  apiKeys: ['API keys', 'API-ключи'],
  apiKeysHint: [
    'A key can ask for approval, and never give it.',
    'Ключ может запросить подтверждение, но не может его дать.',
  ],
  noKeys: ['No keys yet.', 'Ключей пока нет.'],
  newKey: ['New API key', 'Новый API-ключ'],
  scopes: ['Scopes', 'Права'],
  maker: ['Made by', 'Автор'],
  profile: ['Profile', 'Профиль'],
  profileHint: [
    'All your organizations see this name. What you wrote before keeps the old one.',
    'Это имя видно во всех ваших организациях. В прежних сообщениях останется старое.',
  ],
  yourName: ['Your name', 'Ваше имя'],
  days: ['Valid for, days', 'Действует, дней'],
  keyAdvice: ['Send it as "authorization: Bearer <key>".', 'Передавайте его как «authorization: Bearer <ключ>».'],
  revokeKey: [
    'It stops working at once, and its open streams end.',
    'Он сразу перестанет работать, а его открытые потоки закроются.',
  ],

  organization: ['Organization', 'Организация'],
  timeZone: ['Time zone', 'Часовой пояс'],
  timeZoneHint: ['Schedules follow it.', 'По нему работают расписания.'],
  organizationId: ['Id', 'Идентификатор'],
  organizationIdHint: [
    "The server's files of model profiles and skills name the organization by it.",
    'Под ним организация указывается в файлах профилей моделей и скилов на сервере.',
  ],
  maskSecret: ['Mask a pasted secret', 'Скрыть вставленный секрет'],
  maskHint: [
    'Replaces this exact text in stored messages, notes, cards, output, schedules, names and the audit log’s details. If a running command may print it, mask it again after the command ends. It cannot be undone. Change the secret too.',
    'Заменяет точно такой текст в сохранённых сообщениях, заметках, карточках, выводе, расписаниях, названиях и подробностях аудита. Если его может вывести ещё работающая команда, повторите после её завершения. Отменить нельзя. Сам секрет тоже смените.',
  ],
  secret: ['Secret', 'Секрет'],
  mask: ['Mask', 'Скрыть'],

  account: ['Account', 'Аккаунт'],
  passwordHint: ['Changing it ends your other sessions.', 'После смены остальные ваши сессии завершатся.'],
  currentPassword: ['Present password', 'Текущий пароль'],
  newPassword: ['New password', 'Новый пароль'],
  changePassword: ['Change the password', 'Сменить пароль'],
  commandLine: ['Command line', 'Командная строка'],
  commandLineHint: [
    'nyx does in a terminal all that the cabinet does.',
    'Утилита nyx умеет в терминале всё то же, что и кабинет.',
  ],
  signInCli: ['Sign in the CLI', 'Войти в CLI'],
  loginWarning: [
    'Whoever runs the command is signed in as you. Never send it to anyone.',
    'Кто выполнит эту команду, войдёт от вашего имени. Никому её не отправляйте.',
  ],
  getCommand: ['Get the command', 'Получить команду'],
  loginAdvice: ['Run this in your terminal within 5 minutes.', 'Выполните это в своём терминале в течение 5 минут.'],
  sessions: ['Sessions', 'Сессии'],
  client: ['Client', 'Клиент'],
  thisSession: ['this one', 'текущая'],
  endSession: ['End', 'Завершить'],
  endConsequence: ['That browser or terminal is signed out.', 'В том браузере или терминале придётся войти заново.'],
});

export const replayWords = defineWords({
  title: ['Before you save', 'Перед сохранением'],
  changed: [
    (changed: number, all: number) =>
      `Commands of the last 30 days that would be judged differently: ${changed} of ${all}.`,
    (changed: number, all: number) =>
      `Команд за последние 30 дней, которые получили бы другую оценку: ${changed} из ${all}.`,
  ],
  partial: [
    'There were too many, so the oldest were left out.',
    'Команд слишком много, поэтому самые старые пропущены.',
  ],
  more: [(count: number) => `And ${count} more.`, (count: number) => `И ещё ${count}.`],
  twoPeople: ['two people', 'два человека'],
  offer: ['Allow this target from now on…', 'Разрешить эту цель на будущее…'],
  allowTitle: ['Allow probes of this target', 'Разрешить проверки этой цели'],
  allowHint: [
    'Probes of it will run unasked, on any machine that is not reads-only. A domain covers its subdomains, and a URL covers any query and the paths below it. This card still needs a decision.',
    'Её проверки будут выполняться без вопросов на всех машинах, кроме машин только для чтения. Домен включает поддомены, а URL — любые параметры и вложенные пути. По этой карточке всё равно нужно решение.',
  ],
  allow: ['Allow', 'Разрешить'],
});

export const verdictWords = defineWords({
  VERDICT_AUTO: ['Runs at once', 'Выполнится сразу'],
  VERDICT_APPROVAL: ['Needs approval', 'Нужно подтверждение'],
  VERDICT_DENIED: ['Never runs', 'Запрещена'],
});

export const scopeWords = defineWords({
  read: ['See channels, machines and cards', 'Видеть каналы, машины и карточки'],
  chat: ['Post in channels', 'Писать в каналы'],
  exec: ['Run reads, and ask for approval', 'Выполнять чтение и запрашивать подтверждение'],
  audit: ['Read the audit log', 'Читать аудит'],
  manage: ['Manage channels, workers and machines', 'Управлять каналами, воркерами и машинами'],
});

export const singleSignOnWords = defineWords({
  title: ['Single sign-on', 'SSO'],
  link: ['Sign-in link', 'Ссылка для входа'],
  linkHint: [
    "Give it to your team, or to the provider's list of apps.",
    'Дайте её команде или добавьте в каталог приложений провайдера.',
  ],
  redirect: ['Redirect URI', 'Redirect URI'],
  redirectHint: ['Register it at the provider.', 'Зарегистрируйте его у провайдера.'],
  provider: ['OpenID Connect provider', 'Провайдер OpenID Connect'],
  providerHint: [
    'Mapped groups give people their role and approval categories at each sign-in. A change ends the sessions that it allowed.',
    'При каждом входе сопоставленные группы задают роль и категории апрува. Изменение настроек завершает выданные по ним сессии.',
  ],
  ownerOnly: ['Only an owner changes this.', 'Это меняет только владелец.'],
  issuer: ['Issuer URL', 'URL издателя (issuer)'],
  secretIsKept: ['Unchanged', 'Без изменений'],
  scopes: ['More scopes', 'Дополнительные scopes'],
  groupsClaim: ['Claim that lists groups', 'Claim со списком групп'],
  domains: ['Allowed domains', 'Разрешённые домены'],
  domainsHint: [
    'Anyone with an email there may join as a viewer. Others need a mapped group or an invitation.',
    'Любой с почтой в этих доменах может войти как наблюдатель. Остальным нужна сопоставленная группа или приглашение.',
  ],
  rolesByHand: [
    'No group is mapped, so admins set roles in the Operators section. This is the way for Google, which sends no groups.',
    'Группы не сопоставлены, поэтому роли задают администраторы в разделе «Операторы». Так работает Google: он не передаёт группы.',
  ],
  lastGroupGone: [
    'Saving with no group makes viewers of those whose roles came from groups. Admins then set roles in the Operators section.',
    'Если сохранить без групп, все, кто получил роль от группы, станут наблюдателями. Дальше роли задают администраторы в разделе «Операторы».',
  ],
  group: ['Group', 'Группа'],
  mapGroup: ['Map a group', 'Сопоставить группу'],
  admitUnmapped: [
    'Let in operators and invited people with no mapped group, as viewers',
    'Пускать операторов и приглашённых без сопоставленной группы как наблюдателей',
  ],
  required: ['Only owners may sign in with a password', 'По паролю входят только владельцы'],
  trustEmail: [
    'Believe an email that is not marked as verified (Microsoft Entra)',
    'Доверять почте без отметки о проверке (Microsoft Entra)',
  ],
  turnOff: ['Turn off', 'Отключить'],
  turnOffConsequence: [
    'Everyone who came by single sign-on is signed out, and needs a password to return.',
    'Все, кто вошёл через SSO, выйдут из системы; чтобы вернуться, им понадобится пароль.',
  ],
});
