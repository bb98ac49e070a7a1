import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Scalar } from 'yaml';
import { invalid, type NyxError } from '../errors.ts';
import { type Phrase, phrase } from '../phrase.ts';

export const MAX_FILE_BYTES = 256 * 1024;
const MAX_TEXT_BYTES = 16_384;

interface Source {
  document: Document;
  lines: LineCounter;
}

const bytesOf = (text: string): number => new TextEncoder().encode(text).length;

/** A value in a YAML or JSON file. Each way to read it throws an error that names its line. */
export class Field {
  readonly name: string;
  private readonly node: unknown;
  private readonly source: Source;
  private readonly offset: number;

  private constructor(name: string, node: unknown, source: Source, offset: number) {
    this.name = name;
    this.node = isAlias(node) ? (node.resolve(source.document) ?? node) : node;
    this.source = source;
    this.offset = offset;
  }

  static parse(file: string): Field {
    if (bytesOf(file) > MAX_FILE_BYTES) throw invalid('plan.invalid_file/too_large', { limit: MAX_FILE_BYTES / 1024 });
    if (/[\0\uFFFD]/.test(file)) throw invalid('plan.invalid_file/encoding');
    const lines = new LineCounter();
    // The failsafe schema keeps `run: true` and `mode: 0644` as they were typed.
    const options = { schema: 'failsafe', lineCounter: lines, prettyErrors: false, uniqueKeys: false };
    const document = parseDocument(file.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'), options);
    const [error] = document.errors;
    const root = new Field('', document.contents, { document, lines }, error?.pos[0] ?? startOf(document.contents));
    if (error) throw root.error(phrase('plan_file.syntax', { detail: error.message.slice(0, 200) }));
    return root;
  }

  error(cause: Phrase): NyxError {
    return invalid('plan.invalid_file', { line: Math.max(1, this.source.lines.linePos(this.offset).line), cause });
  }

  get isGiven(): boolean {
    const { node } = this;
    if (!isScalar(node)) return isNode(node);
    return node.type !== 'PLAIN' || Boolean(node.tag ?? node.anchor) || !/^(|~|null)$/.test(String(node.value));
  }

  /** The fields of a map, whatever their names. */
  entries(example: string): Field[] {
    if (!this.isGiven) return [];
    if (!isMap(this.node)) throw this.error(phrase('plan_file.not_fields', { fields: example }));
    const seen = new Set<string>();
    return this.node.items.map(({ key, value }) => {
      const name = (isScalar(key) ? String(key.value) : '?').trim().slice(0, 100);
      const field = new Field(name, value, this.source, startOf(key));
      if (seen.has(plainKey(name))) throw field.error(phrase('plan_file.twice', { field: name }));
      seen.add(plainKey(name));
      return field;
    });
  }

  /** The fields of a map that has no others. One that is left out stands on the map's own line. */
  fields<const Name extends string>(...names: Name[]): Record<Name, Field> {
    const fields = names.join(', ');
    const given = this.entries(fields);
    const stray = given.find((field) => !names.some((name) => plainKey(name) === plainKey(field.name)));
    if (stray) throw stray.error(phrase('plan_file.unknown_field', { field: stray.name, fields }));
    const fieldOf = (name: string): Field =>
      given.find((field) => plainKey(field.name) === plainKey(name)) ?? new Field(name, null, this.source, this.offset);
    return Object.fromEntries(names.map((name) => [name, fieldOf(name)])) as Record<Name, Field>;
  }

  items(limit: number): Field[] {
    if (!this.isGiven) return [];
    if (!isSeq(this.node)) throw this.error(phrase('plan_file.not_list', { field: this.name }));
    if (this.node.items.length > limit) throw this.error(phrase('plan_file.too_many', { field: this.name, limit }));
    return this.node.items.map((item) => new Field(this.name, item, this.source, startOf(item)));
  }

  text(limit = MAX_TEXT_BYTES): string {
    const { node, name: field } = this;
    if (!this.isGiven) return '';
    if (!isScalar(node)) throw this.error(phrase('plan_file.not_text', { field }));
    if (losesText(node)) throw this.error(phrase('plan_file.needs_quotes', { field }));
    const text = String(node.value);
    if (bytesOf(text) > limit) throw this.error(phrase('plan_file.too_long', { field, limit }));
    return text;
  }

  flag(): boolean {
    const text = this.text().trim();
    if (!/^(|true|false|yes|no)$/i.test(text)) throw this.error(phrase('plan_file.not_flag', { field: this.name }));
    return /^(true|yes)$/i.test(text);
  }

  missing(): NyxError {
    return this.error(phrase('plan_file.missing', { field: this.name }));
  }
}

function startOf(node: unknown): number {
  return (isNode(node) && node.range?.[0]) || 0;
}

/** `check_secs`, `checkSecs` and `Check-Secs` are one field. */
function plainKey(key: string): string {
  return key.toLowerCase().replace(/[-_ ]/g, '');
}

/** YAML takes the `!` of `! grep x` for a tag, and the end of `echo "a #b"` for a comment. */
function losesText({ tag, anchor, type, comment, value }: Scalar): boolean {
  if (tag !== undefined || (anchor !== undefined && !/^[\w-]+$/.test(anchor))) return true;
  return type === 'PLAIN' && Boolean(comment) && /['"]/.test(String(value).replace(/\\.|'[^']*'|"(\\.|[^"\\])*"/g, ''));
}
