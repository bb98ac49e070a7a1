import { columns } from '@nythronix/kit/service/store/columns';
import type { Session } from '@nythronix/kit/service/store/session';
import { EntitySchema, IsNull, Not } from 'typeorm';

export interface GrantKey {
  approvalId: string;
  /** Empty for a skill call. */
  machineId: string;
}

/** The right to run an approved plan once on one machine. Its token is computed, never stored. */
export interface Grant extends GrantKey {
  expireTime: Date;
  /** What it was spent on. */
  executionId: string | null;
}

const { key, time, text } = columns;

export const grantEntity = new EntitySchema<Grant>({
  name: 'approval_grants',
  columns: { approvalId: key, machineId: key, expireTime: time, executionId: { ...text, nullable: true } },
});

export function findGrant({ manager }: Session, { approvalId, machineId }: GrantKey): Promise<Grant | null> {
  return manager.findOneBy(grantEntity, { approvalId, machineId });
}

export async function insertGrant({ manager }: Session, grant: Grant): Promise<void> {
  await manager.insert(grantEntity, grant);
}

/** The caller holds the approval's lock. */
export async function spendGrant({ manager }: Session, key: GrantKey, executionId: string): Promise<void> {
  await manager.update(grantEntity, { approvalId: key.approvalId, machineId: key.machineId }, { executionId });
}

export function countSpentGrants({ manager }: Session, approvalId: string): Promise<number> {
  return manager.countBy(grantEntity, { approvalId, executionId: Not(IsNull()) });
}
