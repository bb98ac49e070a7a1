import { MaskStep } from '@nythronix/proto/common';
import type { Masking } from '../common/maskText.ts';
import type { Database } from './store/database.ts';
import { MASKED_OUTBOX } from './store/maskedOutbox.ts';
import type { MaskedTables, Row } from './store/maskedTables.ts';
import { maskRow, needsMask, type RowKey, searchRows, type Target } from './store/maskRows.ts';
import type { Transaction } from './store/transaction.ts';

const STEP_MS = 50;

/** What else a masking means to a service. */
export interface MaskingEffects {
  /** Before the first table. It may be run again. */
  begin?(organizationId: string): Promise<void>;
  /** By table: runs in the transaction that masked these rows. */
  masked?: Record<string, (transaction: Transaction, organizationId: string, rows: Row[]) => Promise<void>>;
}

interface Cursor {
  table: string;
  after?: RowKey;
  isAtEnd?: boolean;
  /** Counted by one step and masked by the next, so that a step which is repeated never loses its count. */
  found?: RowKey[];
}

/** One service's part of masking a secret: a walk through its declared tables, in short steps that can be repeated. */
export class Masker {
  private readonly database: Database;
  private readonly tables: MaskedTables;
  private readonly effects: MaskingEffects;

  constructor(database: Database, tables: MaskedTables, effects: MaskingEffects = {}) {
    this.database = database;
    // The outbox is last, since whatever was masked before it can add only masked events.
    this.tables = { ...tables, [database.outbox.table]: MASKED_OUTBOX };
    this.effects = effects;
  }

  /** Takes the step after the given one. A request that names none, as one stored in an outbox, gets them all. */
  async answer(
    organizationId: string,
    { step, ...masking }: Masking & { step?: MaskStep },
  ): Promise<{ step: MaskStep }> {
    let next = step ?? MaskStep.create();
    do next = await this.step(organizationId, masking, next.cursor);
    while (!step && !next.finished);
    return { step: next };
  }

  private async step(organizationId: string, masking: Masking, stored: string): Promise<MaskStep> {
    const { database, tables } = this;
    if (masking.text === '') return MaskStep.create({ finished: true });
    const names = Object.keys(tables).filter((table) => tables[table]?.columns);
    const targetOf = (table: string): Target => ({ ...tables[table], table, organizationId, masking });
    const deadline = performance.now() + STEP_MS;

    let cursor = (stored ? JSON.parse(stored) : { table: '' }) as Cursor;
    // An upgrade may also have dropped the table.
    if (!names.includes(cursor.table)) {
      await this.effects.begin?.(organizationId);
      cursor = { table: names[0]! };
    }
    if (cursor.found?.length) await this.mask(targetOf(cursor.table), cursor.found);

    let searchedCount = 0;
    do {
      const table = cursor.isAtEnd ? names[names.indexOf(cursor.table) + 1] : cursor.table;
      if (!table) {
        // Events on their way were read before the mask, and must land before their receiver is searched.
        await database.outbox.allTried(organizationId);
        return MaskStep.create({ finished: true, searchedCount });
      }
      const target = targetOf(table);
      const batch = await searchRows(database, target, cursor.after);
      const found: RowKey[] = [];
      for (const key of batch.candidates) if (await needsMask(database, target, key)) found.push(key);
      searchedCount += batch.searchedCount;
      cursor = { table, after: batch.last, isAtEnd: !batch.last, found };
    } while (!cursor.found?.length && performance.now() < deadline);

    // An event in the outbox is a copy of something that is counted where it is kept.
    const placeCount = cursor.table === database.outbox.table ? 0 : cursor.found?.length;
    return MaskStep.create({ cursor: JSON.stringify(cursor), searchedCount, placeCount });
  }

  private mask(target: Target, keys: RowKey[]): Promise<void> {
    return this.database.transaction(async (transaction) => {
      const rows: Row[] = [];
      for (const key of keys) {
        const row = await maskRow(transaction, target, key);
        if (row) rows.push(row);
      }
      if (rows.length > 0) await this.effects.masked?.[target.table]?.(transaction, target.organizationId, rows);
    });
  }
}
