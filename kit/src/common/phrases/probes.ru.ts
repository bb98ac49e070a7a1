import type { Translation } from '@nythronix/policy/phrase';
import type { PROBE_REASONS } from '@nythronix/policy/probes/reasons';

export const PROBES_RU: Translation<typeof PROBE_REASONS> = {
  'probe.unknown_host':
    '{host} нет среди известных целей. Сразу выполняются проверки loopback, подключённых машин и целей, которые добавил владелец.',
  'probe.unknown_request':
    'GET может что-то изменить, поэтому {url} требует подтверждения, пока владелец не добавит его в цели. Сразу выполняются запросы к корню и путям health, status и metrics известного хоста, без параметров и заголовков.',
  'probe.forbidden': '{host} — адрес link-local или облачных метаданных: он всегда требует подтверждения.',
  'probe.resolves_to_forbidden':
    '{host} указывает на {address}, адрес link-local или облачных метаданных: он всегда требует подтверждения.',
  'probe.odd_host': '{host} не похоже на обычное имя хоста или адрес.',
  'probe.odd_url': '{url} не похоже на обычный HTTP-адрес без учётных данных.',
  'probe.needs_target': 'В проверке указывают от 1 до {limit} {limit|цели|целей|целей}.',
  'probe.body': 'Без `-G` `curl` отправит эти данные в теле POST-запроса.',
  'probe.wget_saves': '`wget` сохраняет файл, если не указать `-O -` или `--spider`.',
  'probe.wget_https': 'По HTTPS `wget` нельзя привязать к проверенному адресу. Используйте `curl`.',
  'probe.ports': '`nc -z` принимает один хост и до {limit} {limit|порта|портов|портов}.',
  'probe.odd_query': '{word} не относится к обычному DNS-запросу.',
  'probe.entry.malformed':
    'укажите домен, адрес, диапазон вида `10.0.0.0/8` или URL без параметров и `*`, например `http://prometheus:9090/api/v1/query`',
  'probe.entry.forbidden': 'это адрес link-local или облачных метаданных, закрытый для проверок',
  'machine.bad_address': '«{address}» — не IP-адрес либо адрес link-local или облачных метаданных.',
  'probe.entry.kind': 'цель проверок',
  'pattern.malformed': '{word} не подходит для шаблона. В скобках может быть один параметр со значением или одно поле',
  'pattern.unknown_slot': 'поля {slot} не существует. Допустимы {valid} или выбор вида `<json|yaml>`',
  'pattern.runs_commands':
    'вместо запускаемой программы или скрипта стоит поле, а так можно выполнить что угодно. Укажите имя',
};
