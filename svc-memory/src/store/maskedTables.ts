import { type MaskedTables, ENUM, json, text } from '@nythronix/kit/service/store/maskedTables';
import { indexedTerms } from '@nythronix/kit/service/searchTerms';

export const maskedTables: MaskedTables = {
  memory_notes: {
    key: ['notebook_id', 'position'],
    columns: { text, author: json },
    derived: { search_terms: (row) => indexedTerms(String(row['notebook_id']), String(row['text'])) },
  },
  memory_summaries: { columns: { text }, exempt: { kind: ENUM } },
};
