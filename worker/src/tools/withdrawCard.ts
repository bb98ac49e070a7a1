import { invalid } from '@nythronix/kit/common/errors';
import { z } from 'zod';
import { defineTool } from './tool.ts';

export const withdrawCard = defineTool({
  name: 'withdraw_card',
  description: 'Takes back your card that still waits.',
  schema: z.object({ reason: z.string().trim().min(1), card: z.string().trim().optional() }),
  async run({ reason, card: id }, { plane, caller, openCards }) {
    if (openCards.length === 0) return { text: 'No card of yours waits.' };
    const [card, another] = openCards.filter((open) => !id || open.id === id);
    if (!card || another) {
      throw invalid('tool.invalid_arguments', `Give card, one of: ${openCards.map((open) => open.id).join(', ')}.`);
    }
    const { approval } = await caller.call(plane.approvals.withdrawApproval, { approvalId: card.id, reason });
    if (approval?.state === 'APPROVAL_STATE_APPROVED') {
      return { text: 'Too late: it has been approved, and runs. Its result will follow.' };
    }
    // The model then hears of both at once, and answers once.
    await card.replyEnded;
    return { text: 'The card no longer waits, and nothing ran.' };
  },
});
