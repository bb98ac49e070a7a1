// How a store declares where its tables hold users' text, so that masking a secret reaches it.
import { isDeepStrictEqual } from 'node:util';
import { digestOf } from '../../client/ids.ts';
import { type Masking, maskInJson, maskLabels, maskText } from '../../common/maskText.ts';
import { readPhrase, storedPhrase } from './columns.ts';

/** By column name, as the driver gives it. */
export type Row = Record<string, unknown>;
/** Returns the column's new value, or the same value if it does not hold the text. It is never given NULL. */
export type ColumnMask = (stored: unknown, masking: Masking, row: Row) => unknown;

/** A text column that is in none of `columns`, `derived` and `exempt` fails a test, unless it is an id or a CHAR. */
export interface MaskedTable {
  columns?: Record<string, ColumnMask>;
  /** Columns that follow from others, such as search terms. They are set when a row is masked. */
  derived?: Record<string, (row: Row, before: Row, now: Date) => unknown>;
  /** Why each of these holds no users' text, or must stay as it is. */
  exempt?: Record<string, string>;
  /** The primary key, without organization_id if `index` is given. Default: id. */
  key?: string[];
  /** An index on organization_id and the key. Without one, the walk passes other organizations' rows too. */
  index?: string;
  /** SQL that tells the organization's rows, with one `?` for its id. Default: by organization_id. */
  scope?: string;
  /** Lower it where a row can hold megabytes. */
  rowsAtOnce?: number;
  /** Every row is read, since the text may be escaped in ways that SQL would not find. */
  readsEveryRow?: boolean;
}
/** By table name, in the order in which they are masked. */
export type MaskedTables = Record<string, MaskedTable>;

export interface Codec<Message> {
  encode(message: Message): { finish(): Uint8Array };
  decode(bytes: Uint8Array): Message;
}

export const ENUM = 'One of a few fixed words.';

/** Plain text, or bytes. */
export const text: ColumnMask = (stored, masking) => maskText(stored, masking);

/** A `columns.phrase`, which must still be read. */
export const phrase: ColumnMask = (stored, masking) => storedPhrase(maskText(readPhrase(stored as string), masking));

/** Labels or a selector, which must still parse. */
export const labels: ColumnMask = maskLabels;

/** JSON that the product wrote: its ids and enums stay. */
export const json: ColumnMask = (stored, masking) => {
  const value: unknown = JSON.parse(stored as string);
  const masked = maskText(value, masking);
  return isDeepStrictEqual(masked, value) ? stored : JSON.stringify(masked);
};

/** JSON of any shape: every string in it is masked, keys too. */
export const anyJson: ColumnMask = (stored, masking) => maskInJson(stored as string, masking);

/** A name must stay valid, unique and no longer than it was, so its mask is six characters made from the row's id. */
export const name: ColumnMask = (stored, masking, row) =>
  maskText(stored, { ...masking, mask: `x${digestOf(row['id']).slice(0, 5)}` });

/** An encoded protobuf message. `revise` makes any further change to one that was masked. */
export function message<Message>(codec: Codec<Message>, revise = (masked: Message): Message => masked): ColumnMask {
  const bytesOf = (value: Message): Buffer => Buffer.from(codec.encode(value).finish());
  return (stored, masking) => {
    const value = codec.decode(stored as Buffer);
    const masked = maskText(value, masking);
    return bytesOf(masked).equals(bytesOf(value)) ? stored : bytesOf(revise(masked));
  };
}

/** For a table with `name`, and its lower case in `name_key`. */
export function named({ columns, derived, ...table }: MaskedTable = {}): MaskedTable {
  const lower = (row: Row): string => String(row['name']).toLowerCase();
  return {
    ...table,
    columns: { name, ...columns },
    derived: {
      name_key: (row, before) => String(row['name_key']).replace(lower(before), () => lower(row)),
      ...derived,
    },
  };
}

export const nextRevision = (row: Row): number => Number(row['revision']) + 1;
