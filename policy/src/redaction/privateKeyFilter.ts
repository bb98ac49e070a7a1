import { maskOf } from './mask.ts';

const BEGIN = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/;
const END = /-----END [A-Z0-9 ]{0,20}PRIVATE KEY/;
/** What may stand between BEGIN and the key: a header, or nothing but a prefix. */
const PREAMBLE = /\b(?:Proc-Type|DEK-Info|Version|Comment): |(?:^|[\d:])[ \t]{0,40}\r?\n$/;
/** Base64 that ends a line. Anything may precede it, such as a log's or grep's prefix. */
const TRAILING_BASE64 = /(?<![A-Za-z0-9+/=])[A-Za-z0-9+/=]+(?=(?:\\n)?["',+ \t]{0,8}\r?\n?$)/;
const MAY_HOLD_A_KEY = /PRIVATE KEY|[A-Za-z0-9+/]{48}/;
const FULL_LINE_LENGTH = 48;
/** More than the 100 lines of an 8192-bit RSA key. */
const MAX_HELD_LINES = 128;
const MAX_LINE_LENGTH = 1024;

/**
 * Masks the lines of PEM private keys, whole or cut at either end. Lines that look like a key's are held back until it
 * is plain whether an END line follows them.
 */
export class PrivateKeyFilter {
  #isAfterBegin = false;
  #held: string[] = [];
  /** The last held line is a short one, as a key's last is. */
  #isHeldComplete = false;

  /** Takes whole lines, and gives those that are decided. */
  push(lines: string): string {
    if (!this.#isAfterBegin && this.#held.length === 0 && !MAY_HOLD_A_KEY.test(lines)) return lines;
    return (lines.match(/[^\n]*\n|[^\n]+/g) ?? []).map((line) => this.#pushLine(line)).join('');
  }

  end(): string {
    return this.#release(false);
  }

  #pushLine(line: string): string {
    if (line.includes('PRIVATE KEY')) {
      const isEnd = END.test(line);
      const released = this.#release(isEnd && !BEGIN.test(line));
      this.#isAfterBegin = BEGIN.test(line) && !isEnd;
      return released + line;
    }
    if (this.#isAfterBegin && this.#held.length === 0 && PREAMBLE.test(line)) return line;

    const length = base64Of(line).length;
    const isFull = length >= FULL_LINE_LENGTH;
    // PGP ends a key with a checksum line, such as "=njUN".
    const isChecksum = this.#held.length > 0 && /^=\w{4}\r?\n$/.test(line);
    const released = this.#isHeldComplete && !isChecksum ? this.#release(false) : '';
    const continues = length > 0 && (this.#held.length > 0 || this.#isAfterBegin);
    if (!isFull && !continues) return released + this.#release(false) + line;

    this.#held.push(line);
    this.#isHeldComplete = !isFull;
    const oldest = this.#held.length > MAX_HELD_LINES ? (this.#held.shift() ?? '') : '';
    return released + (oldest && this.#isAfterBegin ? masked(oldest) : oldest);
  }

  #release(isBeforeEnd: boolean): string {
    const isKey = (line: string): boolean => isBeforeEnd || (this.#isAfterBegin && looksCutFromKey(line));
    const lines = this.#held.map((line) => (isKey(line) ? masked(line) : line)).join('');
    this.#held = [];
    this.#isHeldComplete = false;
    this.#isAfterBegin = false;
    return lines;
  }
}

function base64Of(line: string): string {
  return line.length > MAX_LINE_LENGTH ? '' : (TRAILING_BASE64.exec(line)?.[0] ?? '');
}

/** With no END line, a short last line may just as well be the first word of whatever was printed next. */
function looksCutFromKey(line: string): boolean {
  const base64 = base64Of(line);
  return base64.length >= FULL_LINE_LENGTH || (base64.length >= 8 && /[a-z0-9][A-Z]|=$/.test(base64));
}

function masked(line: string): string {
  return line.replace(TRAILING_BASE64, maskOf('private-key'));
}
