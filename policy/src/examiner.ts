import { changeObjections } from './changes/changeObjections.ts';
import { assignmentObjections, redirectObjections } from './changes/shellObjections.ts';
import { unwrap, type Wrapped } from './changes/unwrap.ts';
import { checkDepth, CommandLimitError, MAX_COMMAND_BYTES } from './limits.ts';
import { categoriesOf, objection, quoted, unseenCode, type Objection } from './objection.ts';
import { deviceObjections } from './reads/deviceObjections.ts';
import { judgeRead } from './reads/judgeRead.ts';
import type { FileRead } from './reads/rule.ts';
import { reason } from './reasons.ts';
import { mentionedPaths } from './secrets/mentionedPaths.ts';
import { inputOf, type Input } from './shell/inputOf.ts';
import { parseScript, type ParsedScript, type SimpleCommand } from './shell/parseScript.ts';
import { literalWord, type ShellWord } from './shell/shellWord.ts';
import { directoryEnteredBy, enter } from './shell/workingDirectory.ts';
import type { CompiledTuning } from './tuning.ts';
import { judgeTuned } from './reads/judgeTuned.ts';

export interface ExaminedCommand {
  command: SimpleCommand;
  /** Empty for a read. */
  objections: Objection[];
}

/** Wrappers and braces multiply the text to examine. This bounds the work for one command. */
const MAX_EXAMINED_CHARACTERS = 16 * MAX_COMMAND_BYTES;

/** Gathers every objection to one command, looking through its wrappers and the scripts that they are given. */
export class Examiner {
  private readonly tuning: CompiledTuning;
  /** Where the `cd` commands so far have led. */
  private directory: string | undefined;
  private charactersLeft: number;

  constructor(tuning: CompiledTuning, directory?: string, maxCharacters = MAX_EXAMINED_CHARACTERS) {
    this.charactersLeft = maxCharacters;
    this.tuning = tuning;
    this.directory = directory;
  }

  examineScript(source: string, depth = 0): { script: ParsedScript; examined: ExaminedCommand[] } {
    this.spend(source.length);
    const script = parseScript(source, depth);
    return { script, examined: script.commands.map((command) => ({ command, objections: this.examine(command) })) };
  }

  /** The objections to running these words. */
  examineWords(words: readonly ShellWord[], depth = 0, input?: Input): Objection[] {
    checkDepth(depth);
    const argv = words.map(({ value }) => value);
    this.spend(argv.join(' ').length);
    if (argv.length === 0) return [];

    const {
      onlyReads,
      isOwnRead,
      objections,
      reads,
      contacts = [],
      innerArgv,
      reader,
    } = judgeTuned(words, this.tuning, depth);
    const found = [
      ...objections,
      ...[argv, innerArgv].flatMap((one) => this.denials(one)),
      ...this.readObjections(reads, words),
      ...contacts.flatMap((contact) => this.tuning.targets.objectionTo(contact) ?? []),
    ];
    if (onlyReads) {
      if (depth > 0 && reader?.rule.whenWrapped) found.push(reader.rule.whenWrapped);
      // A query to an unknown server still needs its program's own category, such as `db`.
      const isStopped = contacts.length > 0 && found.some(({ categories }) => categories.includes('network'));
      if (!isStopped) return found;
      const categories = categoriesOf(changeObjections(innerArgv.map(literalWord), found, this.directory));
      const own = categories.filter((category) => category !== 'other');
      return found.map((one) => ({ ...one, categories: [...one.categories, ...own] }));
    }

    const wrapped = unwrap(words, input);
    if (wrapped) {
      const inner = this.wrappedObjections(wrapped, depth + 1, input);
      found.push(...wrapped.objections, ...inner);
      const wrapsRead = inner.length === 0 && wrapped.commands.some((command) => command.length > 0);
      if (argv[0] === 'sudo' && wrapsRead) found.push(objection(reason('policy.without_sudo')));
    }
    if (!wrapped?.isTransparent) found.push(...changeObjections(words, found, this.directory));
    found.push(...this.secretObjections(mentionedPaths(wrapped?.ownWords ?? words), words));
    if (!isOwnRead) return found;
    return found.filter(
      ({ denied, overridesRules, categories }) => denied || overridesRules || categories.includes('secret'),
    );
  }

  private examine(command: SimpleCommand): Objection[] {
    const { words, redirects, assignedNames, depth } = command;
    const reader = command.pipedFrom && judgeRead(words, depth).reader;
    if (reader?.rule.guessesInput?.(reader.call)) words.push(literalWord('-'));
    const inputs = redirects
      .filter(({ operator }) => operator === '<' || operator === '<>')
      .map(({ target }) => target);
    const objections = [
      ...this.examineWords(words, depth, inputOf(command)),
      ...unknownWordObjections(words),
      ...assignmentObjections(assignedNames),
      ...redirects.flatMap((redirect) => redirectObjections(redirect, this.directory)),
      ...this.secretObjections(
        inputs.map(({ value }) => ({ path: value })),
        inputs,
      ),
    ];
    const entered = directoryEnteredBy(command);
    if (entered !== undefined) this.directory = enter(this.directory, entered);
    return objections;
  }

  private wrappedObjections({ commands, scripts }: Wrapped, depth: number, input?: Input): Objection[] {
    const ofCommands = commands.flatMap((words) => this.examineWords(words, depth, input));
    const ofScripts = scripts.flatMap((source) => {
      const { script, examined } = this.examineScript(source, depth);
      return [...script.objections, ...examined.flatMap((inner) => inner.objections)];
    });
    return [...ofCommands, ...ofScripts];
  }

  private readObjections(reads: readonly FileRead[], words: readonly ShellWord[]): Objection[] {
    const secrets = this.secretObjections(reads, words);
    return secrets.length > 0 ? secrets : reads.flatMap(({ path }) => deviceObjections(path, this.directory));
  }

  private denials(argv: readonly string[]): Objection[] {
    const rule = this.tuning.denialOf(argv);
    if (rule === undefined) return [];
    return [{ ...objection(reason('policy.denied_by_rule', { rule: quoted(rule) })), denied: true }];
  }

  private secretObjections(reads: readonly FileRead[], words: readonly ShellWord[]): Objection[] {
    const globs = words.filter((word) => word.glob);
    const secret = reads.find(({ path, under = [], tree }) => {
      const directory = under.reduce(enter, this.directory);
      this.spend(path.length + (directory?.length ?? 0));
      const isGlob = globs.some(({ value }) => value.endsWith(path));
      return this.tuning.secrets.isReachedBy({ path, isGlob, isTree: tree !== undefined }, directory);
    });
    if (secret) return [secretObjection(secret)];
    // Every file below shares the filter, so the first folder speaks for all.
    const { path, tree } = reads.find((read) => read.tree?.onlyNames) ?? {};
    const picked = tree?.onlyNames?.find((name) =>
      [name, name.replaceAll('*', '')].some(
        (one) => one !== '' && this.tuning.secrets.isReachedBy({ path: `${path}/${one}` }, this.directory),
      ),
    );
    return picked ? [objection(reason('policy.secret.names', { names: quoted(picked) }), 'secret')] : [];
  }

  private spend(characters: number): void {
    this.charactersLeft -= characters;
    if (this.charactersLeft < 0) {
      throw new CommandLimitError(reason('policy.limit.expansion'));
    }
  }
}

export function secretObjection({ path, tree }: FileRead): Objection {
  const why = tree
    ? reason('policy.secret.tree', { path: quoted(path) })
    : reason('policy.secret.file', { path: quoted(path) });
  return objection(why, 'secret');
}

function unknownWordObjections(words: readonly ShellWord[]): Objection[] {
  const [program] = words;
  if (program?.isUnknown || program?.glob) {
    return [unseenCode(reason('policy.late_program'))];
  }
  if (!words.some((word) => word.isUnknown)) return [];
  const why = reason('policy.needs_expansion');
  return [objection(why, 'shell')];
}
