import { addMs } from '@nythronix/kit/common/clock';
import type { Session } from '@nythronix/kit/service/store/session';
import type { Approval, OtherCard } from '@nythronix/proto/approval';
import { findRecent } from '../store/approvals.ts';

const RECENT_MS = 15 * 60_000;
/** Bounds the work of posting a card when very many wait. */
const MAX_SEARCHED = 50;
const MAX_SHOWN = 5;

/** The cards for any of the same machines that wait, may still start, or started lately. Newest first. */
export async function findOtherCards(session: Session, organizationId: string, card: Approval): Promise<OtherCard[]> {
  if (card.targets.length === 0) return [];
  const now = session.clock.now();
  const ownIds = new Set(card.targets.map(({ machineId }) => machineId));
  const recent = await findRecent(session, organizationId, addMs(now, -RECENT_MS), MAX_SEARCHED);
  return recent
    .sort((a, b) => b.id.localeCompare(a.id))
    .filter(({ id }) => ![card.supersedesId, card.undoOfId].includes(id))
    .filter(({ approveTime, liveUntil }) => approveTime !== null || liveUntil > now)
    .map(({ id, plan, approveTime }) => ({
      approvalId: id,
      machineNames: plan.targets.filter(({ machineId }) => ownIds.has(machineId)).map(({ machineName }) => machineName),
      approveTime: approveTime ?? undefined,
    }))
    .filter(({ machineNames }) => machineNames.length > 0)
    .slice(0, MAX_SHOWN);
}
