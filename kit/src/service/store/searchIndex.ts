// An inverted index over numbered records, such as a channel's entries. MySQL's FULLTEXT ranks every match before it
// returns one, so a common word takes seconds. Here a row lists one term's places in a block of records, and the newest
// matches are read first.
import type { Form } from '../searchTerms.ts';
import type { Database } from './database.ts';
import { TABLE_OPTIONS } from './migrations.ts';
import type { Session } from './session.ts';

const BLOCK_SIZE = 4096;
const RECENT_BLOCKS = 2;
const ROWS_AT_ONCE = 2000;
const BYTES_PER_PLACE = 2;

export interface IndexedRecord {
  position: number;
  terms: string[];
}

/** Reads some of the records after a position. `through` is the last position that it looked at. */
export type RecordSource = (session: Session, after: number) => Promise<{ records: IndexedRecord[]; through: number }>;

export interface Hit {
  scopeId: string;
  position: number;
  score: number;
}

export interface IndexQuery {
  scopeIds: string[];
  words: Form[][];
  limit: number;
}

interface TermRow {
  scope_id: string;
  term: string;
  block: number;
  places: Buffer;
}

export function searchTermsTable(area: string): string {
  return `CREATE TABLE IF NOT EXISTS ${area}_search_terms (
    scope_id CHAR(36) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    term VARCHAR(48) NOT NULL,
    block INT NOT NULL,
    places MEDIUMBLOB NOT NULL,
    PRIMARY KEY (scope_id, term, block)
  ) ${TABLE_OPTIONS}`;
}

export function searchHeadsTable(area: string): string {
  return `CREATE TABLE IF NOT EXISTS ${area}_search_heads (
    scope_id VARCHAR(36) PRIMARY KEY,
    position BIGINT NOT NULL
  ) ${TABLE_OPTIONS}`;
}

/** A scope is one numbered series. Its head says how far it is indexed, so writing a record costs the index nothing. */
export class SearchIndex {
  readonly heads: string;
  private readonly terms: string;

  constructor(area: string) {
    this.heads = `${area}_search_heads`;
    this.terms = `${area}_search_terms`;
  }

  /** Indexes one batch, and says whether there was one. */
  advance(database: Database, scopeId: string, source: RecordSource): Promise<boolean> {
    return database.transaction(async (transaction) => {
      const head = await this.lockHead(transaction, scopeId);
      const { records, through } = await source(transaction, head);
      if (through <= head) return false;
      const rows = rowsOf(records).map((row) => [scopeId, ...row]);
      for (let start = 0; start < rows.length; start += ROWS_AT_ONCE) {
        await transaction.manager.query(
          `INSERT INTO ${this.terms} (scope_id, term, block, places) VALUES ?
           ON DUPLICATE KEY UPDATE places = CONCAT(places, VALUES(places))`,
          [rows.slice(start, start + ROWS_AT_ONCE)],
        );
      }
      await this.moveHead(transaction, scopeId, through);
      return true;
    });
  }

  /** For a record whose text has changed: forgets its block and the later ones, which are then indexed again. */
  async rewind(transaction: Session, scopeId: string, position: number): Promise<void> {
    const block = Math.floor(position / BLOCK_SIZE);
    const head = await this.lockHead(transaction, scopeId);
    await transaction.manager.query(`DELETE FROM ${this.terms} WHERE scope_id = ? AND block >= ?`, [scopeId, block]);
    await this.moveHead(transaction, scopeId, Math.min(head, Math.max(0, block * BLOCK_SIZE - 1)));
  }

  /** In each scope, the newest `limit` records that hold every word. */
  async withAllWords(session: Session, query: IndexQuery): Promise<Hit[]> {
    const { scopeIds, words, limit } = query;
    const hitsIn = (rows: TermRow[]): Hit[] => hitsOf(rows, query, words.length, () => 1);
    const recent = hitsIn(await this.read(session, query, 'recent'));
    const short = scopeIds.filter((id) => recent.filter(({ scopeId }) => scopeId === id).length < limit);
    const all = hitsIn(await this.read(session, { ...query, scopeIds: short }, 'all'));
    return [...recent.filter(({ scopeId }) => !short.includes(scopeId)), ...all];
  }

  /** The best `limit` records that hold at least `minWords` of the words. A rare word counts for more. */
  async best(session: Session, query: IndexQuery, minWords = 1): Promise<Hit[]> {
    const rows = await this.read(session, query, 'all');
    const sizes = query.words.map((forms) =>
      rows.reduce((bytes, { term, places }) => bytes + (isFormOf(forms, term) ? places.length : 0), 0),
    );
    const total = sizes.reduce((sum, size) => sum + size, 0);
    const weights = sizes.map((size) => Math.log(1 + total / (size || 1)));
    return hitsOf(rows, query, minWords, (word) => weights[word]!)
      .sort((first, second) => second.score - first.score)
      .slice(0, query.limit);
  }

  private async read({ manager }: Session, query: IndexQuery, blocks: 'recent' | 'all'): Promise<TermRow[]> {
    const forms = query.words.flat();
    if (forms.length === 0 || query.scopeIds.length === 0) return [];
    const isRecent = `AND block > (SELECT position DIV ${BLOCK_SIZE} - ${RECENT_BLOCKS} FROM ${this.heads} head
      WHERE head.scope_id = entry.scope_id)`;
    // Terms hold no character that LIKE would take for a wildcard.
    return manager.query<TermRow[]>(
      `SELECT scope_id, term, block, places FROM ${this.terms} entry
       WHERE scope_id IN (?) AND (${forms.map(() => 'term LIKE ?').join(' OR ')}) ${blocks === 'recent' ? isRecent : ''}`,
      [query.scopeIds, ...forms.map(({ term, isPrefix }) => (isPrefix ? `${term}%` : term))],
    );
  }

  private async lockHead({ manager }: Session, scopeId: string): Promise<number> {
    await manager.query(`INSERT INTO ${this.heads} VALUES (?, 0) ON DUPLICATE KEY UPDATE position = position`, [
      scopeId,
    ]);
    const [row] = await manager.query<{ position: string }[]>(
      `SELECT position FROM ${this.heads} WHERE scope_id = ? FOR UPDATE`,
      [scopeId],
    );
    return Number(row?.position);
  }

  private async moveHead({ manager }: Session, scopeId: string, position: number): Promise<void> {
    await manager.query(`UPDATE ${this.heads} SET position = ? WHERE scope_id = ?`, [position, scopeId]);
  }
}

/** Gives each scope a batch in turn, until all are indexed or the signal ends it. */
export async function catchUp(
  scopeIds: string[],
  advance: (scopeId: string) => Promise<boolean>,
  signal: AbortSignal,
): Promise<void> {
  const queue = [...scopeIds];
  for (let id = queue.shift(); id && !signal.aborted; id = queue.shift()) {
    if (await advance(id)) queue.push(id);
  }
}

function rowsOf(records: IndexedRecord[]): [term: string, block: number, places: Buffer][] {
  const blocks = new Map<number, Map<string, Set<number>>>();
  for (const { position, terms } of records) {
    const byTerm = entryOf(blocks, Math.floor(position / BLOCK_SIZE), () => new Map<string, Set<number>>());
    for (const term of terms) entryOf(byTerm, term, () => new Set<number>()).add(position % BLOCK_SIZE);
  }
  return [...blocks].flatMap(([block, byTerm]) =>
    [...byTerm].map(([term, places]): [string, number, Buffer] => {
      const bytes = Buffer.alloc(places.size * BYTES_PER_PLACE);
      let offset = 0;
      for (const place of places) offset = bytes.writeUInt16LE(place, offset);
      return [term, block, bytes];
    }),
  );
}

/** The newest first. For each scope and score it keeps no more than the limit. */
function hitsOf(rows: TermRow[], query: IndexQuery, minWords: number, weightOf: (word: number) => number): Hit[] {
  const blocks = new Map<string, TermRow[]>();
  for (const row of rows.toSorted((first, second) => second.block - first.block)) {
    entryOf(blocks, `${row.scope_id} ${row.block}`, () => []).push(row);
  }
  const hits: Hit[] = [];
  // A record's words are the bits of one number, since a query has at most 32.
  const wordBits = new Uint32Array(BLOCK_SIZE);
  const kinds = new Map<string, Map<number, { score: number; room: number }>>();
  for (const block of blocks.values()) {
    wordBits.fill(0);
    for (const { term, places } of block) {
      const bits = query.words.reduce((sum, forms, word) => (isFormOf(forms, term) ? sum | (1 << word) : sum), 0);
      for (let at = 0; at < places.length; at += BYTES_PER_PLACE)
        wordBits[places[at]! | (places[at + 1]! << 8)]! |= bits;
    }
    const { scope_id: scopeId, block: number } = block[0]!;
    const ofScope = entryOf(kinds, scopeId, () => new Map());
    for (let place = BLOCK_SIZE - 1; place >= 0; place--) {
      const bits = wordBits[place]!;
      if (bits === 0) continue;
      const kind = entryOf(ofScope, bits, () => {
        const held = query.words.flatMap((_, word) => (bits & (1 << word) ? weightOf(word) : []));
        return { score: held.reduce((sum, weight) => sum + weight, 0), room: held.length < minWords ? 0 : query.limit };
      });
      if (kind.room-- > 0) hits.push({ scopeId, position: number * BLOCK_SIZE + place, score: kind.score });
    }
  }
  return hits;
}

function isFormOf(forms: Form[], stored: string): boolean {
  return forms.some(({ term, isPrefix }) => (isPrefix ? stored.startsWith(term) : stored === term));
}

function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}
