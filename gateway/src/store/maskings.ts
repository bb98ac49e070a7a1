import { columns } from '@nythronix/kit/service/store/columns';
import type { Session } from '@nythronix/kit/service/store/session';
import { EntitySchema, LessThanOrEqual } from 'typeorm';

export interface MaskingRow {
  id: string;
  organizationId: string;
  /** Emptied at the end. */
  sealedText: string;
  part: number;
  stepCursor: string;
  searchedCount: number;
  placeCount: number;
  revision: number;
  createTime: Date;
  /** When any replica may take the next step. Null once it has ended. */
  dueTime: Date | null;
}

const { key, text, integer, bigint, time } = columns;

export const maskingEntity = new EntitySchema<MaskingRow>({
  name: 'identity_maskings',
  columns: {
    id: key,
    organizationId: text,
    sealedText: text,
    part: integer,
    stepCursor: text,
    searchedCount: bigint,
    placeCount: bigint,
    revision: integer,
    createTime: time,
    dueTime: { ...time, nullable: true },
  },
});

export async function insertMasking({ manager }: Session, row: MaskingRow): Promise<void> {
  await manager.insert(maskingEntity, row);
}

export function getMasking({ manager }: Session, id: string): Promise<MaskingRow> {
  return manager.findOneByOrFail(maskingEntity, { id });
}

export function latestMaskings({ manager }: Session, organizationId: string, take: number): Promise<MaskingRow[]> {
  return manager.find(maskingEntity, { where: { organizationId }, order: { id: 'DESC' }, take });
}

export function findDueMasking({ manager, clock }: Session): Promise<MaskingRow | null> {
  return manager.findOne(maskingEntity, {
    where: { dueTime: LessThanOrEqual(clock.now()) },
    order: { dueTime: 'ASC' },
  });
}

/** Undefined if another replica has changed it since it was read. */
export async function reviseMasking(
  { manager }: Session,
  row: MaskingRow,
  changes: Partial<MaskingRow>,
): Promise<MaskingRow | undefined> {
  const { id, revision } = row;
  const revised = { ...changes, revision: revision + 1 };
  const { affected } = await manager.update(maskingEntity, { id, revision }, revised);
  return affected === 1 ? { ...row, ...revised } : undefined;
}
