import { quoted } from '../objection.ts';
import { refuse, type Finding } from '../reads/rule.ts';
import { reason } from '../reasons.ts';

const UNIX_CLUSTER = /^-[AacdeFfHjLlMmNPTVwxyZ]*(?:([CGgOopqstUu])(.*))?$/;
const BSD_CLUSTER = /^[acefgHhjLlMmnrSsTuvwXxZ]*(?:([kOopqtU])(.*))?$/;
const LONG_FLAG = /^--(forest|no-?head(ers?|ing)|headers|cumulative|deselect|context|version)$/;
const LONG_VALUED =
  /^--(sort|format|pid|ppid|sid|tty|[uU]ser|[gG]roup|cols|columns|width|rows|lines|quick-pid)(?:=(.+))?$/;
const BSD_ENVIRONMENT = /^[acfgHhjLlMmnrSsTuvwXxZ]*e/;

/**
 * Proves that `ps` leaves out the environment, which the BSD letter `e` appends. The catch: when Unix options
 * fail to parse, or name no real user, ps tries them all again as BSD ones, so `ps -auxe` is `ps auxe`.
 */
export function provePs(args: readonly string[]): Finding {
  const words = [...args];
  let unixLetters = '';
  let hasBsdOptions = false;
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (LONG_FLAG.test(word) || /^\d[\d,]*$/.test(word)) continue;
    if (BSD_ENVIRONMENT.test(word)) return refuse(reason('policy.ps.environment'), 'secret');
    const [match, valued = '', attached = ''] =
      LONG_VALUED.exec(word) ?? UNIX_CLUSTER.exec(word) ?? BSD_CLUSTER.exec(word) ?? [];
    if (match === undefined) return refuse(reason('policy.ps.unknown', { word: quoted(word) }));

    const value = valued ? attached || (words.shift() ?? '') : '';
    if (/\benv(iron)?\b/.test(value)) return refuse(reason('policy.ps.column'), 'secret');
    if (
      /^[gsu]$/.test(valued) &&
      BSD_ENVIRONMENT.test(value.replace(/^-/, '')) &&
      BSD_CLUSTER.test(value.replace(/^-/, ''))
    )
      return mayShowEnvironment();
    if (/^-[^-]/.test(word)) unixLetters += word.slice(1, word.length - attached.length);
    else hasBsdOptions ||= !word.startsWith('-');
  }
  const mayFailAsUnix = hasBsdOptions || /x/.test(unixLetters) || (/o/.test(unixLetters) && /[fjl]/.test(unixLetters));
  return mayFailAsUnix && unixLetters.includes('e') ? mayShowEnvironment() : {};
}

function mayShowEnvironment(): Finding {
  return refuse(reason('policy.ps.ambiguous'), 'secret');
}

/** `-A` means the same as `-e`, and is no BSD option, so no second reading of it can show the environment. */
export function withoutAmbiguousE(argv: readonly string[]): string[] {
  const isValue = (index: number): boolean => /^(--sort|[a-z]*[kO]|-\w*O)$/.test(argv[index - 1] ?? '');
  return argv.map((word, index) =>
    isValue(index) ? word : word.replace(/^-[AacdeFfHjLlMmNPTVwxyZ]+/, (flags) => flags.replaceAll('e', 'A')),
  );
}
