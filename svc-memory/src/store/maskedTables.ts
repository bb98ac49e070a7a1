import { type MaskedTables, ENUM, json, message, text } from '@nythronix/kit/service/store/maskedTables';
import { Note } from '@nythronix/proto/memory';

export const maskedTables: MaskedTables = {
  memory_notes: { key: ['notebook_id', 'position'], columns: { text, author: json, citations: message(Note) } },
  memory_summaries: { columns: { text }, exempt: { kind: ENUM } },
  memory_search_terms: {
    exempt: { term: 'Dropped and built again from a masked note on.', places: 'Numbers of records.' },
  },
};
