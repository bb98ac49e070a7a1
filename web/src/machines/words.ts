import { defineWords } from '../i18n/defineWords.ts';

export const words = defineWords({
  add: ['Add a machine', 'Добавить машину'],
  noMachines: ['No machines yet', 'Машин пока нет'],
  noMachinesHint: [
    'An admin pastes one line on a Linux machine. Its agent dials out, so no port is opened.',
    'Администратор вставляет одну строку на Linux-машине. Агент подключается сам, открывать порты не нужно.',
  ],
  noSuchMachine: ['There is no such machine', 'Такой машины нет'],
  filter: ['Name, label or system', 'Имя, метка или система'],
  noMatch: ['No machine matches.', 'Подходящих машин нет.'],
  onlineOf: [
    (online: number, total: number) => `${online} of ${total} online`,
    (online: number, total: number) => `онлайн: ${online} из ${total}`,
  ],
  online: ['online', 'онлайн'],
  offline: ['offline', 'офлайн'],
  showRevoked: ['Show revoked machines', 'Показать отозванные машины'],
  revoked: ['revoked', 'отозвана'],
  conflict: ['conflict', 'конфликт'],
  readsOnly: ['reads only', 'только чтение'],
  reads: ['Reads', 'Чтение'],
  confined: ['confined', 'изолировано'],
  seccompOnly: ['seccomp only', 'только seccomp'],
  unconfined: ['unconfined', 'без изоляции'],
  inspects: ["root's view", 'обзор root'],
  whyConfined: ['The kernel stops a read from changing anything.', 'Ядро не даёт чтению ничего изменить.'],
  whySeccompOnly: [
    'The kernel stops a read from changing anything. Without Landlock, it gets no temporary files either.',
    'Ядро не даёт чтению ничего изменить. Без Landlock ему недоступны и временные файлы.',
  ],
  whyUnconfined: ['Only the policy holds a read here.', 'Здесь чтение сдерживает только политика.'],
  whyOldAgent: [
    'Only the policy holds a read here. Upgrade the agent to confine reads.',
    'Здесь чтение сдерживает только политика. Обновите агент, чтобы включить изоляцию.',
  ],
  labels: ['Labels', 'Метки'],
  labelsHint: ['Such as role=web, env=prod.', 'Например: role=web, env=prod.'],
  system: ['System', 'Система'],
  address: ['Address for probes', 'Адрес для проверок'],
  addressHint: [
    'An IP address. If empty, probes use the one that it connects from.',
    'IP-адрес. Если не указан, проверки идут на адрес, с которого она подключается.',
  ],
  seenAddress: ['Connects from', 'Подключается с адреса'],
  hostname: ['Host name', 'Имя хоста'],
  runAs: ['Runs as', 'Пользователь'],
  groups: ['Groups', 'Группы'],
  agent: ['Agent version', 'Версия агента'],
  recentCommands: ['Recent commands', 'Последние команды'],
  noCommands: ['Nothing has run here yet.', 'Здесь пока ничего не выполнялось.'],
  revokeConsequence: [
    'Its agent is cut off at once, and can come back only with a new install line.',
    'Агент сразу отключится и сможет вернуться только с новой строкой установки.',
  ],
  uses: ['Number of machines', 'Сколько машин'],
  hours: ['Valid for, hours', 'Действует, часов'],
  getLine: ['Get the install line', 'Получить строку установки'],
  installAdvice: [
    'Run this on the machine. It appears in the list as soon as its agent connects.',
    'Выполните это на машине. Она появится в списке, как только агент подключится.',
  ],
  options: ['What commands may do there', 'Что там разрешено командам'],
  onlyThisHost: [
    'This line works only on the server itself. For other machines, set NYX_HOST, NYX_PUBLIC_URL and NYX_TLS_CABINET on the server.',
    'Эта строка сработает только на самом сервере. Для других машин задайте на сервере NYX_HOST, NYX_PUBLIC_URL и NYX_TLS_CABINET.',
  ],
  openLines: ['Install lines that still work', 'Действующие строки установки'],
  usesLeft: ['Machines left', 'Осталось машин'],
  revokeLine: [
    'No more machines can join with it. Those that already have stay.',
    'Новые машины по ней не подключатся. Уже подключённые останутся.',
  ],
});

export const optionWords = defineWords({
  '--inspect': [
    "Recommended. Reads see processes, sockets, file names, logs and the firewall as root does. Other files of root's stay closed.",
    'Рекомендуется. Чтение видит процессы, сокеты, имена файлов, журналы и межсетевой экран как root. Остальные файлы root закрыты.',
  ],
  '--logs': ["Read the system's logs.", 'Читать системные журналы.'],
  '--docker': [
    'Use Docker. An approved command can then become root.',
    'Пользоваться Docker. Тогда подтверждённая команда может стать root.',
  ],
  '--sudo': ['Use sudo, in approved commands only.', 'Пользоваться sudo, только в подтверждённых командах.'],
  '--remote-upgrades': [
    'Let an approved card replace the agent, which runs as root, with a newer one.',
    'Разрешить подтверждённой карточке заменять агент, который работает от root, более новым.',
  ],
  '--postgresql': [
    "Get a monitoring login in the local PostgreSQL. Reads see every session's query text, and no table's rows.",
    'Получить учётную запись мониторинга в локальном PostgreSQL. Чтению виден текст запросов всех сеансов, но не строки таблиц.',
  ],
  '--mysql': ['The same in the local MySQL or MariaDB.', 'То же в локальном MySQL или MariaDB.'],
  '--reads-only': ['Only read, whatever is approved here.', 'Только читать, что бы здесь ни подтвердили.'],
});
