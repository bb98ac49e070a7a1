import { columns } from '@nythronix/kit/service/store/columns';
import { newId } from '@nythronix/kit/client/ids';
import { FOR_UPDATE } from '@nythronix/kit/service/store/rowLock';
import type { Session } from '@nythronix/kit/service/store/session';
import type { SummaryKind } from '@nythronix/proto/memory';
import { EntitySchema, IsNull, LessThan, LessThanOrEqual, MoreThan, Not } from 'typeorm';

/** What one summary folds. */
export interface Subject {
  organizationId: string;
  workerId: string;
  kind: SummaryKind;
  /** Empty for a notebook that spans channels. */
  channelId: string;
}

/** A position is a message's sequence number, or a note's number in its notebook. */
export interface SummaryRow extends Subject {
  id: string;
  text: string;
  /** Rises with each rollup, and with whatever must void a rollup that is being written. */
  version: number;
  updateTime: Date;
  foldedPosition: number;
  /** The furthest that a worker has been shown, and so may claim to have folded. */
  offeredPosition: number;
  lastPosition: number;
  /** When the queue should next decide whether a rollup is due. */
  checkTime: Date | null;
  /** Set while a rollup is due: when it may next be offered to the worker. */
  offerTime: Date | null;
  offerCount: number;
}

const { key, text, integer, time, bigint } = columns;

export const summaryEntity = new EntitySchema<SummaryRow>({
  name: 'memory_summaries',
  columns: {
    id: key,
    organizationId: text,
    workerId: text,
    kind: text,
    channelId: text,
    text,
    version: integer,
    updateTime: time,
    foldedPosition: bigint,
    offeredPosition: bigint,
    lastPosition: bigint,
    checkTime: { ...time, nullable: true },
    offerTime: { ...time, nullable: true },
    offerCount: integer,
  },
});

/** Locks a subject's summary. If there is none, it makes an empty one that starts after the position. */
export async function lockOrCreate({ manager, clock }: Session, subject: Subject, position = 0): Promise<SummaryRow> {
  const known = await manager.findOne(summaryEntity, { where: subject, lock: FOR_UPDATE });
  if (known) return known;
  const summary: SummaryRow = {
    ...subject,
    id: newId(),
    text: '',
    version: 0,
    updateTime: clock.now(),
    foldedPosition: position,
    offeredPosition: position,
    lastPosition: position,
    checkTime: null,
    offerTime: null,
    offerCount: 0,
  };
  await manager.insert(summaryEntity, summary);
  return summary;
}

/** Changes the row and the object alike. */
export async function updateSummary(
  { manager }: Session,
  summary: SummaryRow,
  changes: Partial<SummaryRow>,
): Promise<void> {
  await manager.update(summaryEntity, { id: summary.id }, changes);
  Object.assign(summary, changes);
}

type Owner = Pick<Subject, 'organizationId' | 'workerId'>;
/** A summary, as long as it still has these values. */
type Unchanged = { id: string } & Partial<Pick<SummaryRow, 'version' | 'lastPosition' | 'offerCount'>>;

/** Whether the row was still as it was read. */
export async function updateIfUnchanged(
  { manager }: Session,
  read: Unchanged,
  changes: Partial<SummaryRow>,
): Promise<boolean> {
  return (await manager.update(summaryEntity, read, changes)).affected === 1;
}

export function findSummary({ manager }: Session, key: Subject | Unchanged): Promise<SummaryRow | null> {
  return manager.findOneBy(summaryEntity, key);
}

export function lockSummary({ manager }: Session, id: string): Promise<SummaryRow> {
  return manager.findOneOrFail(summaryEntity, { where: { id }, lock: FOR_UPDATE });
}

export function lockOwnSummary({ manager }: Session, owner: Owner, id: string): Promise<SummaryRow | null> {
  return manager.findOne(summaryEntity, { where: { ...owner, id }, lock: FOR_UPDATE });
}

export async function findSummaryIds({ manager }: Session, organizationId: string): Promise<string[]> {
  return (await manager.find(summaryEntity, { select: { id: true }, where: { organizationId } })).map(({ id }) => id);
}

export function listWrittenSummaries(
  { manager }: Session,
  owner: Owner,
  afterId: string,
  take: number,
): Promise<SummaryRow[]> {
  return manager.find(summaryEntity, {
    where: { ...owner, text: Not(''), id: MoreThan(afterId) },
    order: { id: 'ASC' },
    take,
  });
}

/** The longest due first. */
export function findDueSummaries({ manager, clock }: Session, owner: Owner): Promise<SummaryRow[]> {
  return manager.find(summaryEntity, {
    where: { ...owner, offerTime: LessThanOrEqual(clock.now()) },
    order: { offerTime: 'ASC' },
  });
}

export function countDueSummaries({ manager }: Session): Promise<number> {
  return manager.countBy(summaryEntity, { offerTime: Not(IsNull()) });
}

export function findOverdueChecks(
  { manager, clock }: Session,
  take: number,
): Promise<Pick<SummaryRow, 'id' | 'checkTime'>[]> {
  return manager.find(summaryEntity, {
    select: { id: true, checkTime: true },
    where: { checkTime: LessThan(clock.now()) },
    order: { checkTime: 'ASC' },
    take,
  });
}
