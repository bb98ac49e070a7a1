import type { Database } from '@nythronix/kit/service/store/database';
import { invalid } from '@nythronix/kit/common/errors';
import { type Masking, maskText } from '@nythronix/kit/common/maskText';
import type { Principal } from '@nythronix/kit/service/principal';
import type { Session } from '@nythronix/kit/service/store/session';
import { ApprovalInternalServiceDefinition } from '@nythronix/proto/approval';
import { AuditInternalServiceDefinition } from '@nythronix/proto/audit';
import { ExecInternalServiceDefinition } from '@nythronix/proto/exec';
import { notesHolding, replaceText } from '../store/notes.ts';
import { findSummaryIds, lockSummary, updateSummary } from '../store/summaries.ts';
import type { Sources } from './records.ts';
import { dueTopic } from './rollupQueue.ts';

const MASK = '[masked]';
const MIN_LENGTH = 6;
const NOTES_AT_ONCE = 200;

/**
 * Raw records are masked before summaries, or a rollup in between could bring the secret back.
 * If it fails half way, asking again finishes it.
 */
export async function maskSecret({ database, chat }: Sources, caller: Principal, typed: string): Promise<void> {
  const { organizationId } = caller;
  const masking = { text: typed.trim(), mask: MASK };
  if (masking.text.length < MIN_LENGTH) {
    throw invalid('request.invalid/short_mask', { least: MIN_LENGTH });
  }
  await database.transaction(async (transaction) =>
    transaction.audit(organizationId, caller, { action: 'memory.secret.masked' }),
  );
  // First, since this stops the workers that hold the text. A withdrawn card would send them on with it.
  await chat.mask(organizationId, masking);
  await database.transaction(async (transaction) => {
    transaction.send(ApprovalInternalServiceDefinition, 'maskText', organizationId, masking);
    transaction.send(ExecInternalServiceDefinition, 'maskText', organizationId, masking);
    transaction.send(AuditInternalServiceDefinition, 'maskText', organizationId, masking);
  });
  await maskNotes(database, organizationId, masking);
  await maskSummaries(database, organizationId, masking);
}

async function maskNotes(session: Session, organizationId: string, masking: Masking): Promise<void> {
  let afterId: string | undefined = '';
  while (afterId !== undefined) {
    const notes = await notesHolding(session, organizationId, { text: masking.text, afterId, limit: NOTES_AT_ONCE });
    for (const note of notes) await replaceText(session, note, maskText(note.text, masking));
    afterId = notes.at(-1)?.id;
  }
}

/** Every version rises, which voids the rollups that are being written from unmasked records. */
async function maskSummaries(database: Database, organizationId: string, masking: Masking): Promise<void> {
  for (const id of await findSummaryIds(database, organizationId)) {
    await database.transaction(async (transaction) => {
      const summary = await lockSummary(transaction, id);
      await updateSummary(transaction, summary, {
        text: maskText(summary.text, masking),
        version: summary.version + 1,
        offerTime: summary.offerTime && transaction.clock.now(),
      });
      if (summary.offerTime) transaction.wake(dueTopic(summary.workerId));
    });
  }
}
