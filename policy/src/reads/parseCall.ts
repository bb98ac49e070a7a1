import { list } from '../list.ts';
import { optionTable, type Option, type OptionTable } from './optionTable.ts';
import type { Call, Syntax, Usage } from './rule.ts';

export interface GivenOption {
  option: Option;
  spelling: string;
  value?: string;
  /** The index in `argv` of the word that holds its value, or else its name. */
  position: number;
}

export interface ParsedCall extends Call {
  /** The program's usage, then each sub-command's. */
  usages: Usage[];
  given: GivenOption[];
  /** Counts given as options, such as `-20`. */
  counts: string[];
  /** Options and sub-commands that the usage does not list, or that lack their value. */
  unknown: string[];
}

/** Parses a command line as its program would. It goes on past what it does not know, to find all that it does. */
export function parseCall(argv: readonly string[], rule: Usage & Syntax): ParsedCall {
  return new CallParser(argv, rule).parse();
}

class CallParser implements ParsedCall {
  readonly argv: readonly string[];
  readonly usages: Usage[];
  readonly subcommands: string[] = [];
  readonly operands: string[] = [];
  readonly given: GivenOption[] = [];
  readonly operandPositions: number[] = [];
  readonly counts: string[] = [];
  readonly unknown: string[] = [];
  subcommandEnd = 1;

  private readonly rule: Syntax;
  private usage: Usage;
  /** The tables in force, the innermost sub-command's first. */
  private tables: OptionTable[];
  private position = 1;

  constructor(argv: readonly string[], rule: Usage & Syntax) {
    this.argv = argv;
    this.rule = rule;
    this.usage = rule;
    this.usages = [rule];
    this.tables = [optionTable(rule)];
  }

  has(...names: string[]): boolean {
    const isOn = (name: string): boolean => {
      const last = this.given.findLast(({ option }) => option.names.includes(name));
      return last !== undefined && !(last.option.value === 'none' && last.value === 'false');
    };
    return names.some(isOn);
  }

  values(name: string): string[] {
    return this.given.flatMap(({ option, value }) => (option.names.includes(name) && value !== undefined ? value : []));
  }

  parse(): ParsedCall {
    let optionsEnded = this.rule.syntax === 'free';
    while (this.position < this.argv.length) {
      const word = this.argv[this.position++] ?? '';
      if (optionsEnded || word === '-' || !word.startsWith('-')) {
        this.takeOperand(word, { maybeSubcommand: !optionsEnded });
        optionsEnded ||= this.rule.optionsFirst === true && this.operands.length > 0;
      } else if (word === '--' && this.rule.syntax !== 'words') {
        optionsEnded = true;
      } else if (word.startsWith('--') || this.rule.syntax === 'words' || this.find(word)) {
        this.takeWholeWord(word);
      } else if (this.rule.countOption && /^-\d+$/.test(word)) {
        this.counts.push(word);
      } else {
        this.takeCluster(word);
      }
    }
    return this;
  }

  /** After `--` no word is a sub-command: `git stash -- list` stashes a file. */
  private takeOperand(word: string, { maybeSubcommand }: { maybeSubcommand: boolean }): void {
    const choices = this.operands.length === 0 ? this.usage.subcommands : undefined;
    const usage =
      maybeSubcommand && choices && Object.entries(choices).find(([names]) => list(names).includes(word))?.[1];
    if (!usage) {
      if (choices && !this.usage.operands?.pattern) this.unknown.push(word);
      this.operands.push(word);
      this.operandPositions.push(this.position - 1);
      return;
    }
    const inherited = this.rule.globalsFirst && this.usages.length === 1 ? [] : this.tables;
    this.tables = [optionTable(usage), ...inherited];
    this.usage = usage;
    this.usages.push(usage);
    this.subcommands.push(word);
    this.subcommandEnd = this.position;
  }

  private takeWholeWord(word: string): void {
    const equals = word.indexOf('=');
    const spelling = equals < 0 ? word : word.slice(0, equals);
    const attached = equals < 0 ? undefined : word.slice(equals + 1);
    const option = this.find(spelling) ?? this.findAbbreviated(spelling);
    const isSwitchValue = this.rule.syntax === 'cobra' && /^(true|false)$/.test(attached ?? '');
    if (!option || (option.value === 'none' && attached !== undefined && !isSwitchValue)) this.unknown.push(spelling);
    else this.take(option, spelling, attached);
  }

  private takeCluster(word: string): void {
    for (let index = 1; index < word.length; index++) {
      const spelling = `-${word[index]}`;
      const option = this.find(spelling);
      if (!option) {
        this.unknown.push(spelling);
      } else if (option.value === 'none') {
        this.take(option, spelling);
      } else {
        const rest = word.slice(index + 1);
        const attached = this.rule.syntax === 'cobra' ? rest.replace(/^=(?=.)/, '') : rest;
        return this.take(option, spelling, attached || undefined);
      }
    }
  }

  private take(option: Option, spelling: string, attached?: string): void {
    if (attached !== undefined || option.value === 'none' || option.value === 'optional') {
      this.given.push({ option, spelling, value: attached, position: this.position - 1 });
      return;
    }
    // In some version of the program the option may take no value, and the next word would then be an option.
    const value = this.argv[this.position];
    if (value === undefined || (option.value !== 'any' && /^-(-.|[A-Za-z])/.test(value))) {
      this.unknown.push(`${spelling} ${value ?? ''}`.trim());
      return;
    }
    this.given.push({ option, spelling, value, position: this.position++ });
  }

  private find(name: string): Option | undefined {
    return this.tables.find((table) => table.has(name))?.get(name);
  }

  private findAbbreviated(start: string): Option | undefined {
    if (this.rule.syntax !== 'gnu' || start.length < 3) return undefined;
    const entries = this.tables.flatMap((table) => [...table]);
    const candidates = new Set(entries.filter(([name]) => name.startsWith(start)).map(([, option]) => option));
    return candidates.size === 1 ? [...candidates][0] : undefined;
  }
}
