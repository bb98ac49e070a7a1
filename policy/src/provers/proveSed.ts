import { refuse, type Finding } from '../reads/rule.ts';
import { unseenCode } from '../objection.ts';
import { reason } from '../reasons.ts';

const SEPARATORS = /[\s;]*/y;
const LINE_ADDRESS = /\d+(~\d+)?|\$|[+~]\d+/y;
const BRACKET = /\[\^?\]?(?:\[:[a-z]+:\]|(?!\[[:.=])[^\]\n])*\]/y;
const COMMAND_END = /[ \t]*(?=[;\n}]|$)/y;
/** Commands that touch only sed's own buffers, input and output. */
const PRINTING_COMMAND = /[pPdDnNgGhHxz=F}]|[lqQ] *\d*|[:btT] *\w*|r \/dev\/stdin(?=\n|$)/y;
/** A one-line text for `a`, `i` or `c`. A backslash at its end would continue it on the next line. */
const TEXT_COMMAND = /[aic][ \t]*\\?[^\\\s](?:\\t|[^\\\n])*(?=\n|$)/y;

/** Proves that a sed script only prints, by reading all of it. What it can't read is not proved. */
export function proveSed(script: string): Finding {
  const stop = new SedReader(script).firstUnproved();
  if (stop === undefined) return {};
  if (/^[wW]/.test(stop)) return refuse(reason('policy.sed.writes'), 'filesystem');
  if (/^[rR]/.test(stop)) {
    return {
      ...refuse(reason('policy.sed.reads')),
      reads: [{ path: stop.slice(1).trim() }],
    };
  }
  if (stop.startsWith('e')) return { objections: [unseenCode(reason('policy.sed.runs'))] };
  // What follows the unread part may be a `w` or an `e`.
  return { objections: [unseenCode(reason('policy.sed.unproved'))] };
}

class SedReader {
  private readonly script: string;
  private position = 0;

  constructor(script: string) {
    this.script = script;
  }

  /** The rest of the line from the first thing that is not known to only print. */
  firstUnproved(): string | undefined {
    for (this.take(SEPARATORS); this.position < this.script.length; this.take(SEPARATORS)) {
      if (!(this.addresses() && this.command())) return this.script.slice(this.position).trimStart().split('\n')[0];
    }
    return undefined;
  }

  private addresses(): boolean {
    return this.address() && (!this.take(/ *, */y) || this.address()) && this.take(/[ \t]*(![ \t]*)?/y);
  }

  private address(): boolean {
    if (this.take(LINE_ADDRESS) || !this.take(/\\(?=[^\\])|(?=\/)/y)) return true;
    const delimiter = this.delimiter();
    return this.delimited(delimiter, { isRegex: true }) && this.take(/[IM]*/y);
  }

  private command(): boolean {
    if (this.take(/\{|#[^\n]*/y) || this.take(TEXT_COMMAND)) return true;
    if (this.take(PRINTING_COMMAND)) return this.take(COMMAND_END);
    const isSubstitution = this.take(/s/y);
    if (!isSubstitution && !this.take(/y/y)) return false;
    const delimiter = this.delimiter();
    return (
      this.delimited(delimiter, { isRegex: isSubstitution }) &&
      this.delimited(delimiter, { isRegex: false }) &&
      this.take(/[gpiImM\d]*/y) &&
      this.take(COMMAND_END)
    );
  }

  private delimiter(): string | undefined {
    return this.take(/[/|#,:;@!%_~+=]/y) ? this.script[this.position - 1] : undefined;
  }

  private delimited(delimiter: string | undefined, { isRegex }: { isRegex: boolean }): boolean {
    while (delimiter && this.script[this.position] !== delimiter) {
      const next = isRegex && this.script[this.position] === '[' ? BRACKET : /\\[^\n]|[^\\\n]/y;
      if (!this.take(next)) return false;
    }
    return delimiter !== undefined && this.take(/[^]/y);
  }

  private take(pattern: RegExp): boolean {
    pattern.lastIndex = this.position;
    const isMatch = pattern.test(this.script);
    if (isMatch) this.position = pattern.lastIndex;
    return isMatch;
  }
}
