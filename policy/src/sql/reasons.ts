import { type PhraseMaker, phraseMaker } from '../phrase.ts';

export const SQL_REASONS = {
  'sql.change': 'This is no plain `SELECT`: {what} can change data or the server.',
  'sql.acts': '{name} acts on the server or its sessions, although it stands in a `SELECT`.',
  'sql.function': '{name} is not known to only read. A function can change things from inside a `SELECT`.',
  'sql.syntax': '{what} is not known to be part of a statistics query.',
  'sql.unparsed': 'The SQL could not be parsed, so it could do anything.',
  'sql.client_command':
    'This holds a comment, a backslash or a command of the client, which can hide other statements.',
  'sql.secret': '{name} can show credentials or samples of data.',
  'sql.settings': 'Some settings hold credentials. Name the ones that you need, and the query runs at once.',
  'sql.own_setting': 'A read sets {name} for its own session, so only an approved query shows the usual value.',
  'sql.query_text':
    'Query text can hold passwords. Select {name} whole or as `left(…, 100)` in the outer query, so that it can be redacted.',
  'sql.rows':
    "This is a plain `SELECT` that calls nothing unknown, but {name} is no statistics view and may hold users' rows.",
  'sql.wrapped': 'The query only reads statistics, but here it has another login and no read-only session.',
  'sql.needs_statement': 'Give the statement with {option}. What a client reads from its input is not seen.',
  'sql.redis.values': "{command} changes nothing, but it shows keys or their values, which may be users' data.",
  'sql.redis.unknown': "{command} is not one of Redis's status commands, and may change data or the server.",
} as const;

export const sqlReason: PhraseMaker<typeof SQL_REASONS> = phraseMaker(SQL_REASONS);
