import { objection, quoted, unseenCode, type Objection } from '../objection.ts';
import { reason } from '../reasons.ts';
import type { Redirect } from '../shell/parseScript.ts';
import { categoriesOfWriting } from './categoriesOfWriting.ts';

/** Variables that can't make a program load or run anything else. */
const INERT_VARIABLE =
  /^(LANG|LANGUAGE|LC_\w+|TZ|TERM|COLUMNS|NO_COLOR|DEBIAN_FRONTEND|NEEDRESTART_MODE|PG(HOST|PORT|USER|DATABASE|PASSWORD)|MYSQL_PWD|REDISCLI_AUTH|(NODE|RAILS|APP)_ENV|AWS_(PROFILE|REGION)|ETCDCTL_API)$/;

export function assignmentObjections(names: readonly string[]): Objection[] {
  return names.map((name) =>
    INERT_VARIABLE.test(name)
      ? objection(reason('policy.fixed_environment', { assignment: quoted(`${name}=`) }))
      : unseenCode(reason('policy.risky_variable', { name: quoted(name) })),
  );
}

export function redirectObjections(
  { text, operator, target: { value: path } }: Redirect,
  directory?: string,
): Objection[] {
  const written = quoted(text);
  if (operator.startsWith('<<')) return [objection(reason('policy.here_document'))];
  if (/^\/dev\/(tcp|udp)\//.test(path))
    return [objection(reason('policy.redirect.host', { redirect: written }), 'network', 'shell')];
  if (operator.endsWith('&') && /^(\d+|-)$/.test(path)) {
    return [objection(reason('policy.redirect.other', { redirect: written }))];
  }
  if (operator === '<') return [objection(reason('policy.redirect.input', { redirect: written }))];
  if (path === '/dev/null') {
    return [
      objection(
        reason(text.startsWith('2') ? 'policy.redirect.stderr' : 'policy.redirect.output', { redirect: written }),
      ),
    ];
  }
  const why = reason('policy.redirect.file', { redirect: written });
  return [objection(why, 'filesystem', ...categoriesOfWriting(path, directory))];
}
