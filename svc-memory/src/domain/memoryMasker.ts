import { Masker } from '@nythronix/kit/service/masker';
import type { Database } from '@nythronix/kit/service/store/database';
import { maskedTables } from '../store/maskedTables.ts';
import { reindexFrom } from '../store/searchNotes.ts';
import { findSummaryIds, lockSummary, updateSummary } from '../store/summaries.ts';
import { dueTopic } from './rollupQueue.ts';

/** Every summary's version rises first, which voids the rollups that are being written from unmasked records. */
export function memoryMasker(database: Database): Masker {
  return new Masker(database, maskedTables, {
    masked: {
      async memory_notes(transaction, _, notes) {
        for (const note of notes) await reindexFrom(transaction, String(note['notebook_id']), Number(note['position']));
      },
    },
    async begin(organizationId) {
      for (const id of await findSummaryIds(database, organizationId)) {
        await database.transaction(async (transaction) => {
          const summary = await lockSummary(transaction, id);
          await updateSummary(transaction, summary, {
            version: summary.version + 1,
            offerTime: summary.offerTime && transaction.clock.now(),
          });
          if (summary.offerTime) transaction.wake(dueTopic(summary.workerId));
        });
      }
    },
  });
}
