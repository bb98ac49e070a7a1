import { objection, quoted, unseenCode, type Objection } from '../objection.ts';
import type { Redirect } from '../shell/parseScript.ts';
import { categoriesOfWriting } from './categoriesOfWriting.ts';

/** Variables that can't make a program load or run anything else. */
const INERT_VARIABLE =
  /^(LANG|LANGUAGE|LC_\w+|TZ|TERM|COLUMNS|NO_COLOR|DEBIAN_FRONTEND|NEEDRESTART_MODE|PG(HOST|PORT|USER|DATABASE|PASSWORD)|MYSQL_PWD|REDISCLI_AUTH|(NODE|RAILS|APP)_ENV|AWS_(PROFILE|REGION)|ETCDCTL_API)$/;

export function assignmentObjections(names: readonly string[]): Objection[] {
  return names.map((name) =>
    INERT_VARIABLE.test(name)
      ? objection(`Reads run with a fixed environment. Drop ${quoted(`${name}=`)}.`)
      : unseenCode(`Setting ${quoted(name)} can change what programs run, so the command could do anything.`),
  );
}

export function redirectObjections(
  { text, operator, target: { value: path } }: Redirect,
  directory?: string,
): Objection[] {
  const written = quoted(text);
  if (operator.startsWith('<<')) return [objection('A here-document needs a shell. Pipe from `echo` or `printf`.')];
  if (/^\/dev\/(tcp|udp)\//.test(path)) return [objection(`${written} contacts a host.`, 'network', 'shell')];
  if (operator.endsWith('&') && /^(\d+|-)$/.test(path)) {
    return [objection(`Drop ${written}: \`2>&1\` is the only redirection that a read may have.`)];
  }
  if (operator === '<') return [objection(`Drop ${written}: name the file as an operand, or pipe it from \`cat\`.`)];
  if (path === '/dev/null') {
    return [
      objection(
        `Drop ${written}: ${text.startsWith('2') ? 'stderr is returned separately' : 'a read may not redirect its output'}.`,
      ),
    ];
  }
  const reason = `${written} writes to a file. Drop it to have the output returned.`;
  return [objection(reason, 'filesystem', ...categoriesOfWriting(path, directory))];
}
