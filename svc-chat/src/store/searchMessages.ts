import type { Session } from '@nythronix/kit/service/store/session';
import { readSelected, type SizedMessage } from './messages.ts';

export interface MessageSearch {
  organizationId: string;
  /** Empty: every channel. */
  channelIds: string[];
  /** From searchQuery. */
  terms: string;
  order: 'newest' | 'best';
  beforeId?: string;
  limit: number;
}

export function searchMessages(session: Session, search: MessageSearch): Promise<SizedMessage[]> {
  const { organizationId, channelIds, terms, beforeId, limit } = search;
  const match = 'MATCH (search_terms) AGAINST (? IN BOOLEAN MODE)';
  const conditions: [string, unknown][] = [
    [match, terms],
    ['organization_id = ?', organizationId],
  ];
  if (channelIds.length > 0) conditions.push(['channel_id IN (?)', channelIds]);
  if (beforeId) conditions.push(['id < ?', beforeId]);
  const order = search.order === 'best' ? 'score DESC, id DESC' : 'id DESC';
  return readSelected(session, {
    keysQuery: `SELECT channel_id, sequence, size_bytes, id, ${match} AS score FROM chat_messages
      WHERE ${conditions.map(([sql]) => sql).join(' AND ')} ORDER BY ${order} LIMIT ?`,
    order,
    values: [terms, ...conditions.map(([, value]) => value), limit],
  });
}
