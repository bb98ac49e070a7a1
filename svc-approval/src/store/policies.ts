import { columns, messageColumn } from '@nythronix/kit/service/store/columns';
import type { Session } from '@nythronix/kit/service/store/session';
import { PolicyTuning } from '@nythronix/proto/approval';
import { EntitySchema } from 'typeorm';

export interface StoredPolicy {
  organizationId: string;
  /** Zero until it is first changed. */
  revision: number;
  tuning: PolicyTuning;
}

export const policyEntity = new EntitySchema<StoredPolicy>({
  name: 'approval_policies',
  columns: { organizationId: columns.key, revision: columns.integer, tuning: messageColumn(PolicyTuning) },
});

export async function readPolicy({ manager }: Session, organizationId: string): Promise<StoredPolicy> {
  // Plain SQL, since every command passes through here.
  const [row] = await manager.query<{ revision: number; tuning: Buffer }[]>(
    'SELECT revision, tuning FROM approval_policies WHERE organization_id = ?',
    [organizationId],
  );
  return { organizationId, revision: row?.revision ?? 0, tuning: PolicyTuning.decode(row?.tuning ?? Buffer.alloc(0)) };
}

/** False if the revision before this one is no longer the stored one. */
export async function writePolicy({ manager }: Session, policy: StoredPolicy): Promise<boolean> {
  if (policy.revision === 1) {
    await manager.insert(policyEntity, policy);
    return true;
  }
  const previous = { organizationId: policy.organizationId, revision: policy.revision - 1 };
  return (await manager.update(policyEntity, previous, policy)).affected === 1;
}
