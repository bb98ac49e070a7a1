import { type Command, parse } from 'unbash';
import { classify } from './classify.ts';
import { list } from './list.ts';
import { judgeRead, systemProgram } from './reads/judgeRead.ts';
import { parseCall } from './reads/parseCall.ts';
import { parseScript } from './shell/parseScript.ts';
import { plainPipelines } from './shell/plainPipelines.ts';
import { type ShellWord, toShellWords } from './shell/shellWord.ts';
import type { Tuning } from './tuning.ts';

/** Puts `text` in place of a stretch of the command. */
interface Splice {
  pos: number;
  end: number;
  text?: string;
}

const SUDO = { options: '-n,--non-interactive -H,--set-home -i,--login -u,--user=', optionsFirst: true };
/** They answer about the user who asks, or from that user's own settings. Others answer root the same, or refuse. */
const ANSWERS_BY_USER = list(`whoami logname atq ulimit umask quota cd pwd test [ which type command git ssh podman
  podman-compose nerdctl kubectl oc helm virsh pip pip3 flatpak pm2 npm screen tmux`);
/** The same, unless a word matches. */
const ANSWERS_BY_USER_UNLESS: Record<string, RegExp> = {
  id: /^[^-]/,
  groups: /^[^-]/,
  crontab: /^-\w*u/,
  ps: /^(\d|-[a-zA-Z]*[AeCpuU]|[a-z]*a[a-z]*$|--(p?pid|user))/,
};
const ASKS_ABOUT_USER = /^(--user|--user-unit(=.*)?|-(readable|writable|executable))$/;

/** The read that a worker sends in place of a command that only its form keeps from being one. */
export function plainReadOf(command: string, tuning?: Partial<Tuning>): string | undefined {
  const plain = withoutNeedlessForm(command);
  return plain !== undefined && classify(plain, tuning).verdict === 'auto' ? plain : undefined;
}

/** Whether the command changes nothing, for one who can't tell which hosts the organization knows. */
export function looksLikeRead(command: string, tuning?: Partial<Tuning>): boolean {
  const { verdict, categories, stages } = classify(command, tuning);
  if (verdict !== 'approval') return verdict === 'auto';
  const { commands, objections } = parseScript(command, 0);
  return (
    objections.length === 0 &&
    categories.every((category) => category === 'network' || category === 'db') &&
    commands.every(
      ({ words, redirects, assignedNames }, index) =>
        stages[index]?.isRead || (redirects.length + assignedNames.length === 0 && judgeRead(words).onlyReads),
    )
  );
}

/** The command without `2>/dev/null`, `</dev/null` and a needless `sudo`, if it has any. It has passed `classify`. */
export function withoutNeedlessForm(command: string): string | undefined {
  if (!/sudo|\/dev\/null/.test(command) || parseScript(command, 0).objections.length > 0) return undefined;
  const splices = (plainPipelines(parse(command)) ?? []).flatMap(({ stages }) =>
    stages.flatMap(({ node }, index) => [
      ...withoutSudo(node),
      ...withoutNullDevice(node, command, { isFirst: index === 0, pipesStderr: stages[index + 1]?.after === '|&' }),
    ]),
  );
  if (splices.length === 0) return undefined;
  return splices
    .toSorted((a, b) => b.pos - a.pos)
    .reduce((source, { pos, end, text = '' }) => source.slice(0, pos) + text + source.slice(end), command)
    .trim();
}

/** A read's stderr is returned apart from its output, and its first stage has no input anyway. */
function withoutNullDevice(node: Command, source: string, place: { isFirst: boolean; pipesStderr: boolean }): Splice[] {
  const texts = node.redirects.map(({ pos, end }) => source.slice(pos, end));
  const mergesStderr = place.pipesStderr || texts.includes('2>&1');
  return node.redirects.flatMap(({ pos, end }, index) => {
    const text = texts[index]!;
    const isNeedless = /^2>>?\s*\/dev\/null$/.test(text)
      ? !mergesStderr
      : place.isFirst && /^<\s*\/dev\/null$/.test(text);
    return isNeedless ? { pos: source[pos - 1] === ' ' ? pos - 1 : pos, end } : [];
  });
}

function withoutSudo({ name, args }: Command): Splice[] {
  if (!name || systemProgram(name.text) !== 'sudo') return [];
  const call = parseCall(['sudo', ...args.map(({ text }) => text)], SUDO);
  const inner = args.slice(args.length - call.operands.length);
  const [program] = inner;
  if (!program || call.unknown.length > 0) return [];

  const words = inner.flatMap((word) => (word.type === 'Word' ? toShellWords(word) : { value: word.text }));
  const user = call.values('-u').at(-1) ?? 'root';
  const { onlyReads, innerArgv, reader } = judgeRead(words);
  if (!onlyReads) return [];
  const dropped = { pos: name.pos, end: program.pos };
  if (user === 'root') return call.has('-i') || dependsOnUser(innerArgv, words) ? [] : [dropped];
  if (user !== 'postgres' || !/^(psql|pg_isready|pg_lsclusters)$/.test(systemProgram(program.text) ?? '')) return [];

  // With no database named, psql takes the one that is called like the user.
  const lacksDatabase = reader?.rule.program === 'psql' && !reader.call.has('-d') && reader.call.operands.length === 0;
  return lacksDatabase ? [dropped, { pos: program.end, end: program.end, text: ' -d postgres' }] : [dropped];
}

function dependsOnUser([path = '', ...rest]: readonly string[], words: ShellWord[]): boolean {
  const program = systemProgram(path) ?? '';
  const unless = ANSWERS_BY_USER_UNLESS[program];
  if (unless) return !rest.some((word) => unless.test(word));
  return ANSWERS_BY_USER.includes(program) || words.some(({ value }) => ASKS_ABOUT_USER.test(value));
}
