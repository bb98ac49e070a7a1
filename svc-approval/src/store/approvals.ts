import type { Phrase } from '@nythronix/kit/common/phrase';
import { columns, messageColumn } from '@nythronix/kit/service/store/columns';
import { notFound } from '@nythronix/kit/common/errors';
import { selectRows, updateRow } from '@nythronix/kit/service/store/entityRows';
import type { Session } from '@nythronix/kit/service/store/session';
import type { Transaction } from '@nythronix/kit/service/store/transaction';
import { Approval, type ApprovalState } from '@nythronix/proto/approval';
import { And, EntitySchema, type FindManyOptions, In, LessThan, MoreThan, Not } from 'typeorm';
import { findDecisions, type StoredDecision } from './decisions.ts';

interface ApprovalRow {
  id: string;
  organizationId: string;
  requestKey: string;
  /** Tells a repeated request from a different one under the same request_id. */
  requestHash: string;
  /** A place that only one card can take, such as the first retry of some rollout. */
  slot: string | null;
  /** The approval as it was first posted. */
  plan: Approval;
  planHash: string;
  channelId: string;
  taskId: string;
  state: ApprovalState;
  revision: number;
  twoPerson: boolean;
  approveTime: Date | null;
  /** Until when it can be decided or, once approved, spent. */
  liveUntil: Date;
  supersededById: string;
  withdrawalReason: Phrase;
  /** Its machines' names and its rules as they were last announced, if they changed while it waited. */
  restated: Approval | null;
}

export interface StoredApproval extends ApprovalRow {
  decisions: StoredDecision[];
}
export type ApprovalChange = Partial<
  Pick<
    ApprovalRow,
    | 'state'
    | 'twoPerson'
    | 'approveTime'
    | 'liveUntil'
    | 'supersededById'
    | 'withdrawalReason'
    | 'plan'
    | 'revision'
    | 'restated'
  >
>;
export type ApprovalKey = Pick<ApprovalRow, 'organizationId' | 'id'>;

const { key, text, integer, boolean, time } = columns;

export const approvalEntity = new EntitySchema<ApprovalRow>({
  name: 'approval_approvals',
  columns: {
    id: key,
    organizationId: text,
    requestKey: text,
    requestHash: text,
    slot: { ...text, nullable: true },
    plan: messageColumn(Approval),
    planHash: text,
    channelId: text,
    taskId: text,
    state: text,
    revision: integer,
    twoPerson: boolean,
    approveTime: { ...time, nullable: true },
    liveUntil: time,
    supersededById: text,
    withdrawalReason: columns.phrase,
    restated: { ...messageColumn(Approval), nullable: true },
  },
});

const BY_KEY = 'WHERE organization_id = ? AND id = ?';

async function find(session: Session, options: FindManyOptions<ApprovalRow>): Promise<StoredApproval[]> {
  const rows = await session.manager.find(approvalEntity, options);
  if (rows.length === 0) return [];
  const decisions = await findDecisions(
    session,
    rows.map((row) => row.id),
  );
  return rows.map((row) => ({ ...row, decisions: decisions.filter((decision) => decision.approvalId === row.id) }));
}

export function approvalNotFound(): Error {
  return notFound('approval.not_found');
}

export async function getApproval(session: Session, { organizationId, id }: ApprovalKey): Promise<StoredApproval> {
  const [row] = await selectRows(session, approvalEntity, BY_KEY, [organizationId, id]);
  if (!row) throw approvalNotFound();
  return { ...row, decisions: await findDecisions(session, [row.id]) };
}

/** Every change to an approval, its decisions or its grants is made under this lock. */
export async function lockApproval(
  transaction: Transaction,
  { organizationId, id }: ApprovalKey,
): Promise<StoredApproval> {
  const [[row], decisions] = await Promise.all([
    selectRows(transaction, approvalEntity, `${BY_KEY} FOR UPDATE`, [organizationId, id]),
    findDecisions(transaction, [id]),
  ]);
  if (!row) throw approvalNotFound();
  return { ...row, decisions };
}

export async function findByRequest(session: Session, requestKey: string): Promise<StoredApproval | undefined> {
  return (await find(session, { where: { requestKey } }))[0];
}

export async function findInSlot(
  session: Session,
  organizationId: string,
  slot: string,
): Promise<StoredApproval | undefined> {
  return (await find(session, { where: { organizationId, slot } }))[0];
}

export function findApprovals(session: Session, organizationId: string, ids: string[]): Promise<StoredApproval[]> {
  return find(session, { where: { organizationId, id: In(ids) } });
}

export function listApprovals(
  session: Session,
  query: { organizationId: string; state?: ApprovalState; channelId?: string; beforeId?: string; limit: number },
): Promise<StoredApproval[]> {
  const { organizationId, state, channelId, beforeId, limit } = query;
  const where = {
    organizationId,
    ...(state && { state }),
    ...(channelId && { channelId }),
    ...(beforeId && { id: LessThan(beforeId) }),
  };
  return find(session, { where, order: { id: 'DESC' }, take: limit });
}

/** The plans between two ids that were not approved, and so have no execution, newest first. */
export function listUnapproved(
  { manager }: Session,
  organizationId: string,
  { fromId, beforeId, limit }: { fromId: string; beforeId?: string; limit: number },
): Promise<Pick<ApprovalRow, 'id' | 'plan'>[]> {
  const id = beforeId ? And(MoreThan(fromId), LessThan(beforeId)) : MoreThan(fromId);
  return manager.find(approvalEntity, {
    select: { id: true, plan: true },
    where: { organizationId, id, state: Not<ApprovalState>('APPROVAL_STATE_APPROVED') },
    order: { id: 'DESC' },
    take: limit,
  });
}

/** Those that can still be decided or spent. */
export function findLive(session: Session, organizationId: string): Promise<StoredApproval[]> {
  return find(session, { where: { organizationId, liveUntil: MoreThan(session.clock.now()) } });
}

/** The pending and approved cards that were live at some time after `since`, the longest-lived first. */
export function findRecent(
  { manager }: Session,
  organizationId: string,
  since: Date,
  limit: number,
): Promise<ApprovalRow[]> {
  const state = In<ApprovalState>(['APPROVAL_STATE_PENDING', 'APPROVAL_STATE_APPROVED']);
  const where = { organizationId, state, liveUntil: MoreThan(since) };
  return manager.find(approvalEntity, { where, order: { liveUntil: 'DESC' }, take: limit });
}

export function findLapsedCards({ manager, clock }: Session): Promise<ApprovalKey[]> {
  return manager.find(approvalEntity, {
    select: { id: true, organizationId: true },
    where: { state: 'APPROVAL_STATE_PENDING', liveUntil: LessThan(clock.now()) },
    take: 200,
  });
}

export async function insertApproval({ manager }: Session, { decisions, ...row }: StoredApproval): Promise<void> {
  await manager.insert(approvalEntity, row);
}

export async function updateApproval(session: Session, id: string, change: ApprovalChange): Promise<void> {
  await updateRow(session, approvalEntity, { id }, change);
}
