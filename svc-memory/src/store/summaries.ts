import { columns } from '@nythronix/kit/service/store/columns';
import { newId } from '@nythronix/kit/client/ids';
import { FOR_UPDATE } from '@nythronix/kit/service/store/rowLock';
import type { SummaryKind } from '@nythronix/proto/memory';
import { type EntityManager, EntitySchema } from 'typeorm';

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
export async function lockOrCreate(manager: EntityManager, subject: Subject, position = 0): Promise<SummaryRow> {
  const known = await manager.findOne(summaryEntity, { where: subject, lock: FOR_UPDATE });
  if (known) return known;
  const summary: SummaryRow = {
    ...subject,
    id: newId(),
    text: '',
    version: 0,
    updateTime: new Date(),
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
  manager: EntityManager,
  summary: SummaryRow,
  changes: Partial<SummaryRow>,
): Promise<void> {
  await manager.update(summaryEntity, { id: summary.id }, changes);
  Object.assign(summary, changes);
}
