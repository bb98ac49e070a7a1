import type { EntitySchemaColumnOptions } from 'typeorm';
import { type Phrase, verbatim } from '../../common/phrase.ts';

type Column = EntitySchemaColumnOptions;

/** The record separator, which no sentence starts with. */
const JSON_MARK = '\u001e';

interface Codec<Message> {
  encode(message: Message): { finish(): Uint8Array };
  decode(bytes: Uint8Array): Message;
}

function transformed<Value, Stored>(
  type: Column['type'],
  to: (value: Value) => Stored,
  from: (stored: Stored) => Value,
): Column {
  return {
    type,
    transformer: {
      to: (value?: Value | null) => (value === undefined || value === null ? value : to(value)),
      from: (stored?: Stored | null) => (stored === undefined || stored === null ? stored : from(stored)),
    },
  };
}

export function storedPhrase(said: Phrase): string {
  return said.key || said.text.startsWith(JSON_MARK) ? JSON_MARK + JSON.stringify(said) : said.text;
}

export function readPhrase(stored: string): Phrase {
  return stored.startsWith(JSON_MARK) ? (JSON.parse(stored.slice(1)) as Phrase) : verbatim(stored);
}

/** How entities' properties are read and written. Migrations, not these, define the tables. */
export const columns = {
  key: { type: 'varchar', primary: true },
  text: { type: 'varchar' },
  integer: { type: 'int' },
  boolean: { type: 'boolean' },
  time: { type: 'datetime', precision: 3 },
  bytes: { type: 'mediumblob' },
  /** For a MEDIUMTEXT: the JSON type differs between MySQL and MariaDB. */
  json: { type: 'simple-json' },
  /** A BIGINT as a number; the driver gives a string. */
  bigint: transformed<number, string | number>('bigint', (value) => value, Number),
  /** For a TEXT that may also hold plain English, which is read as a phrase with no key. */
  phrase: transformed<Phrase, string>('text', storedPhrase, readPhrase),
} satisfies Record<string, Column>;

/** A protobuf message in a MEDIUMBLOB. */
export function messageColumn<Message>(codec: Codec<Message>): Column {
  return transformed<Message, Buffer>(
    'mediumblob',
    (message) => Buffer.from(codec.encode(message).finish()),
    (bytes) => codec.decode(bytes),
  );
}
