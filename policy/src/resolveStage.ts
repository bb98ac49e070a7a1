import type { Category } from './categories.ts';
import type { PlannedStage } from './classification.ts';
import { Examiner, secretObjection } from './examiner.ts';
import { CommandLimitError } from './limits.ts';
import { categoriesOf, objection, quoted, reasonOf, type Objection } from './objection.ts';
import type { ReadSystem } from './readSystem.ts';
import { deviceObjections } from './reads/deviceObjections.ts';
import { judgeRead } from './reads/judgeRead.ts';
import type { Need } from './reads/needs.ts';
import { needsOf } from './reads/needsOf.ts';
import type { FileRead } from './reads/rule.ts';
import type { SecretPaths } from './secrets/secretPaths.ts';
import { escapeGlob, wildcardMatcher } from './shell/glob.ts';
import { literalWord, type ShellWord } from './shell/shellWord.ts';
import { compileTuning } from './tuning.ts';

export type ResolvedStage =
  | { ok: true; argv: string[]; env: Record<string, string>; cwd: string; mergeStderr: boolean; needs: Need[] }
  | { ok: false; categories: Category[]; reason: string };

/** No program starts a pager, whatever its configuration says. */
const READ_ENVIRONMENT = { PAGER: 'cat', SYSTEMD_PAGER: '', SYSTEMD_PAGERSECURE: '1' };

/**
 * The agent's check of one stage, with what only the machine knows: it expands `~` and globs, judges the result again,
 * and follows every path that would be read. The answer is what to run, or why a person must approve it.
 */
export async function resolveStage(stage: PlannedStage, system: ReadSystem): Promise<ResolvedStage> {
  const tuning = compileTuning(system.tuning);
  const cwd = await workingDirectory(stage.directories, system);
  const expanded = await Promise.all(stage.words.map((word) => expand(word, cwd, system)));
  if (expanded.includes(undefined)) return refusal([objection('A glob matches too many files. Narrow it.')]);
  const argv = expanded.flatMap((words) => words ?? []);
  const words = argv.map(literalWord);

  const judgement = judgeRead(words);
  const { onlyReads, reads, reader } = judgement;
  const objections = examine(new Examiner(tuning, cwd), words);
  if (objections.length > 0) return refusal(objections);
  for (const read of reads) {
    const found = await followRead(read, cwd, tuning.secrets, system);
    if (found) return refusal([found]);
  }

  const needs = needsOf(argv, judgement, cwd, tuning);
  const resolved = { ok: true, argv, env: READ_ENVIRONMENT, cwd, mergeStderr: stage.mergeStderr, needs } as const;
  // An organization's exact read runs as it was written.
  if (!onlyReads || !reader) return resolved;
  const { rule, call } = reader;
  const gitFilters = (directories: readonly string[]): Promise<string[] | undefined> =>
    system.gitFilters(directories.reduce(absolute, cwd));
  const hardened = rule.harden ? await rule.harden(call, { gitFilters }) : call.argv;
  if (!hardened)
    return refusal([
      objection("The program's configuration can't be read, or names helpers that can't be turned off.", 'shell'),
    ]);
  return {
    ...resolved,
    argv: [...argv.slice(0, -call.argv.length), ...hardened],
    env: { ...READ_ENVIRONMENT, ...rule.env },
  };
}

function refusal(objections: Objection[]): ResolvedStage {
  return { ok: false, categories: categoriesOf(objections), reason: reasonOf(objections) };
}

function examine(examiner: Examiner, words: ShellWord[]): Objection[] {
  try {
    return examiner.examineWords(words);
  } catch (error) {
    if (error instanceof CommandLimitError) return [objection('The globs match too many files. Narrow them.')];
    throw error;
  }
}

/** `..` is left for the system to resolve: after a symlink, it does not undo the name before it. */
function absolute(directory: string, path: string): string {
  return path.startsWith('/') ? path : `${directory}/${path}`;
}

/** As in bash, a `cd` that fails leaves the folder as it was. */
async function workingDirectory(directories: readonly string[], system: ReadSystem): Promise<string> {
  let cwd = system.cwd;
  for (const directory of directories) {
    const path = directory.startsWith('~') ? system.home + directory.slice(1) : directory;
    cwd = (await system.realpath(`${absolute(cwd, path)}/.`)) ?? cwd;
  }
  return cwd;
}

async function expand(
  { value, glob, startsAtHome }: ShellWord,
  cwd: string,
  system: ReadSystem,
): Promise<string[] | undefined> {
  const unmatched = startsAtHome ? system.home + value.slice(1) : value;
  if (glob === undefined) return [unmatched];
  const matches = await system.glob(startsAtHome ? escapeGlob(system.home) + glob.slice(1) : glob, cwd);
  return matches?.length === 0 ? [unmatched] : matches;
}

async function followRead(
  read: FileRead,
  cwd: string,
  secrets: SecretPaths,
  system: ReadSystem,
): Promise<Objection | undefined> {
  const { path, under = [], tree } = read;
  const real = await system.realpath([...under, path].reduce(absolute, cwd));
  if (real === undefined) return undefined;
  if (secrets.isReachedBy({ path: real, isTree: tree !== undefined })) {
    return tree
      ? secretObjection(read)
      : objection(`${quoted(path)} leads to ${quoted(real)}, which may hold a secret.`, 'secret');
  }
  if (!tree) return deviceObjections(real)[0];

  const files = await system.filesBelow(real, tree);
  if (!files)
    return objection(
      `${quoted(path)} is too large, or too oddly named, to check for secrets. Name a narrower folder.`,
      'secret',
    );
  const filters = tree.onlyNames?.map(wildcardMatcher);
  const secret = files.find(
    ({ name, realPath }) =>
      (filters?.some((matches) => matches(name)) ?? true) && secrets.isReachedBy({ path: realPath }),
  );
  const advice = 'Name a narrower folder or the files themselves, or use `grep --include`.';
  return (
    secret && objection(`Reading all of ${quoted(path)} would reach ${quoted(secret.realPath)}. ${advice}`, 'secret')
  );
}
