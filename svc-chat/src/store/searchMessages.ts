// The search index of channels' entries. A card with its revisions and results is one record, at the place of the
// first of them, and a hit shows the last.
import { outputOf } from '@nythronix/kit/common/outputLines';
import { queryWordsOf, termsOf } from '@nythronix/kit/service/searchTerms';
import type { Database } from '@nythronix/kit/service/store/database';
import { catchUp, type Hit, type RecordSource, SearchIndex } from '@nythronix/kit/service/store/searchIndex';
import type { Session } from '@nythronix/kit/service/store/session';
import { executionsIn } from '@nythronix/kit/service/workerReach';
import { Message } from '@nythronix/proto/chat';
import { readSelected, type SizedMessage } from './messages.ts';
import { withinBytes } from './withinBytes.ts';

const ENTRIES_AT_ONCE = 2048;
/** The field of what a thread began with. */
const OPENING = '^';

const index = new SearchIndex('chat');

export interface MessageSearch {
  channelIds: string[];
  query: string;
  /** `all` gives the newest that hold every word. `openings` gives the first entries of threads that resemble it. */
  match: 'all' | 'any' | 'openings';
  limit: number;
  /** For a later page of `all`: the last hit's key, and how many newer hits there can be. */
  before?: { key: string; count: number };
}

export interface Found extends SizedMessage {
  /** The id of its record's first entry. */
  key: string;
}

/** With no organization, those of all that have entries to index. */
export async function findIndexedChannels(
  { manager }: Session,
  organizationId?: string,
): Promise<{ id: string; lags: boolean }[]> {
  const lags = 'last_sequence > COALESCE(position, 0)';
  const rows = await manager.query<{ id: string; lags: unknown }[]>(
    `SELECT id, ${lags} AS lags FROM chat_channels LEFT JOIN ${index.heads} ON scope_id = id
     WHERE ${organizationId ? 'organization_id = ?' : lags}`,
    organizationId ? [organizationId] : [],
  );
  return rows.map((row) => ({ id: row.id, lags: Number(row.lags) === 1 }));
}

export function indexChannels(database: Database, channelIds: string[], signal: AbortSignal): Promise<void> {
  return catchUp(channelIds, (id) => index.advance(database, id, entriesOf(id)), signal);
}

/** After these entries' text has changed. */
export async function reindexFrom(transaction: Session, messages: Message[]): Promise<void> {
  for (const channelId of new Set(messages.map((message) => message.channelId))) {
    const changed = messages.filter((message) => message.channelId === channelId);
    const firsts = await findFirsts(transaction, channelId, changed.map(groupOf));
    await index.rewind(
      transaction,
      channelId,
      Math.min(...changed.map(({ sequence }) => sequence), ...firsts.values()),
    );
  }
}

export async function searchMessages(session: Session, search: MessageSearch): Promise<Found[]> {
  const { match, before, limit } = search;
  const hits = await hitsOf(session, search);
  if (hits.length === 0) return [];
  const channelIds = [...new Set(hits.map(({ scopeId }) => scopeId))];
  const rows = await session.manager.query<{ id: string; channel_id: string; first: string; last: string }[]>(
    `SELECT entry.id, entry.channel_id, entry.sequence AS first, COALESCE(last_sequence, entry.sequence) AS last
     FROM chat_messages entry
     LEFT JOIN chat_search_groups grouped ON grouped.channel_id = entry.channel_id AND first_sequence = entry.sequence
     WHERE ${channelIds.map(() => '(entry.channel_id = ? AND entry.sequence IN (?))').join(' OR ')}`,
    channelIds.flatMap((id) => [id, hits.filter(({ scopeId }) => scopeId === id).map(({ position }) => position)]),
  );
  const scores = new Map(hits.map(({ scopeId, position, score }) => [`${scopeId} ${position}`, score]));
  const scoreOf = (row: (typeof rows)[number]): number => scores.get(`${row.channel_id} ${row.first}`) ?? 0;
  const page = rows
    .filter(({ id }) => !before || id < before.key)
    .sort((first, second) => scoreOf(second) - scoreOf(first) || (first.id < second.id ? 1 : -1))
    .slice(0, limit);
  if (page.length === 0) return [];

  const shown = page.map(
    () =>
      'SELECT ? AS place, channel_id, sequence, size_bytes FROM chat_messages WHERE channel_id = ? AND sequence = ?',
  );
  const read = await readSelected(session, {
    keysQuery: shown.join(' UNION ALL '),
    order: 'place',
    values: page.flatMap((row, place) => [place, row.channel_id, Number(match === 'openings' ? row.first : row.last)]),
  });
  return read.map((sized, place) => ({ ...sized, key: page[place]!.id }));
}

function hitsOf(
  session: Session,
  { channelIds: scopeIds, query, match, limit, before }: MessageSearch,
): Promise<Hit[]> {
  const words = queryWordsOf(query, match === 'openings' ? OPENING : '');
  if (match === 'all') return index.withAllWords(session, { scopeIds, words, limit: limit + (before?.count ?? 0) });
  return index.best(session, { scopeIds, words, limit }, match === 'openings' ? Math.ceil(words.length / 2) : 1);
}

function entriesOf(channelId: string): RecordSource {
  return async (session, after) => {
    const keysQuery = `SELECT channel_id, sequence, size_bytes FROM chat_messages
      WHERE channel_id = ? AND sequence > ? ORDER BY sequence LIMIT ${ENTRIES_AT_ONCE}`;
    const rows = await session.manager.query<{ message: Buffer }[]>(
      `SELECT message FROM ${withinBytes(keysQuery, 'sequence')} page JOIN chat_messages USING (channel_id, sequence)`,
      [channelId, after],
    );
    const messages = rows.map(({ message }) => Message.decode(message)).sort((a, b) => a.sequence - b.sequence);
    const firsts = await extendGroups(session, channelId, messages);
    const records = messages
      // A task's end only lists what its cards and commands say.
      .filter(({ task }) => !task)
      .map((message) => ({ position: firsts.get(groupOf(message)) ?? message.sequence, terms: termsOfEntry(message) }));
    return { records, through: messages.at(-1)?.sequence ?? after };
  };
}

function termsOfEntry(message: Message): string[] {
  const { text, alert, startsThread } = message;
  const outputs = executionsIn(message).flatMap(({ outcome, outputWithheld }) =>
    outcome && !outputWithheld ? outputOf(outcome) : [],
  );
  const terms = termsOf([text, ...outputs].join('\n'));
  return startsThread ? [...terms, ...termsOf(alert ? `${alert.name} ${alert.summary}` : text, OPENING)] : terms;
}

/** Empty for an entry that stands alone. */
function groupOf({ approval, execution, fleetRun, alert }: Message): string {
  const run = execution ?? fleetRun;
  return approval?.id ?? alert?.id ?? (run?.approvalId || execution?.fleetRunId || run?.id || '');
}

async function findFirsts({ manager }: Session, channelId: string, groupIds: string[]): Promise<Map<string, number>> {
  if (groupIds.length === 0) return new Map();
  const rows = await manager.query<{ group_id: string; first_sequence: string }[]>(
    'SELECT group_id, first_sequence FROM chat_search_groups WHERE channel_id = ? AND group_id IN (?)',
    [channelId, groupIds],
  );
  return new Map(rows.map((row) => [row.group_id, Number(row.first_sequence)]));
}

/** Stores where these entries' groups now end, and returns where each began. */
async function extendGroups(session: Session, channelId: string, messages: Message[]): Promise<Map<string, number>> {
  const grouped = messages.filter(groupOf);
  const lasts = new Map(grouped.map((message) => [groupOf(message), message.sequence]));
  const firsts = await findFirsts(session, channelId, [...lasts.keys()]);
  for (const message of grouped) if (!firsts.has(groupOf(message))) firsts.set(groupOf(message), message.sequence);
  if (lasts.size > 0) {
    await session.manager.query(
      `INSERT INTO chat_search_groups (channel_id, group_id, first_sequence, last_sequence) VALUES ?
       ON DUPLICATE KEY UPDATE last_sequence = GREATEST(last_sequence, VALUES(last_sequence))`,
      [[...lasts].map(([id, last]) => [channelId, id, firsts.get(id), last])],
    );
  }
  return firsts;
}
