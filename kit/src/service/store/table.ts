import type { EntityManager, EntitySchema, EntitySchemaColumnOptions } from 'typeorm';

/** Well below MySQL's max_allowed_packet, even in hexadecimal. A larger row gets a statement to itself. */
const MAX_BATCH_BYTES = 2 ** 20;

export interface RowUpdate<Row> {
  where: Partial<Row> & { id: string };
  change: Partial<Row>;
}

interface Conversion {
  to: (value: unknown) => unknown;
  from: (stored: unknown) => unknown;
}

interface Column extends Conversion {
  property: string;
  name: string;
  isRead: boolean;
}

/**
 * An entity's rows by plain SQL, for the statements that every command waits for.
 * TypeORM takes longer to build one of them than MySQL takes to run it.
 */
export class Table<Row extends object> {
  private readonly name: string;
  private readonly columns: Column[];
  private readonly selected: Column[];
  private readonly selectList: string;

  constructor({ options }: EntitySchema<Row>) {
    this.name = options.name;
    this.columns = Object.entries(options.columns as Record<string, EntitySchemaColumnOptions>).map(columnOf);
    this.selected = this.columns.filter(({ isRead }) => isRead);
    this.selectList = this.selected.map(({ name }) => name).join(', ');
  }

  async select(manager: EntityManager, where: string, values: unknown[]): Promise<Row[]> {
    const rows = await manager.query<Record<string, unknown>[]>(
      `SELECT ${this.selectList} FROM ${this.name} WHERE ${where}`,
      values,
    );
    return rows.map((row) => this.rowOf(row));
  }

  /** From the result of any query that selected the table's columns. */
  rowOf(stored: Record<string, unknown>): Row {
    return Object.fromEntries(this.selected.map(({ property, name, from }) => [property, from(stored[name])])) as Row;
  }

  /** Many rows may take several statements, so they need a transaction. */
  async insert(manager: EntityManager, rows: Row[]): Promise<void> {
    const given = this.columns.filter(({ property, isRead }) => isRead || rows.some((row) => property in row));
    const values = rows.map((row) => given.map(({ property, to }) => to(Reflect.get(row, property))));
    const statement = `INSERT INTO ${this.name} (${given.map(({ name }) => name).join(', ')}) VALUES ?`;
    for (const batch of inBatches(values, (row) => row)) await manager.query(statement, [batch]);
  }

  /** Whether any row matched. */
  async update(manager: EntityManager, change: Partial<Row>, where: string, values: unknown[]): Promise<boolean> {
    const changed = this.stored(change);
    const { affectedRows } = await manager.query<{ affectedRows: number }>(
      `UPDATE ${this.name} SET ${[...changed.keys()].map((name) => `${name} = ?`).join(', ')} WHERE ${where}`,
      [...changed.values(), ...values],
    );
    return affectedRows > 0;
  }

  /** Gives each row its own change, with few statements, and says how many rows matched. `where` includes the id. */
  async updateEach(manager: EntityManager, updates: RowUpdate<Row>[]): Promise<number> {
    const stored = updates.map(({ change, where }) => ({ change: this.stored(change), where: this.stored(where) }));
    let matched = 0;
    for (const batch of inBatches(stored, ({ change }) => [...change.values()])) {
      const names = [...new Set(batch.flatMap(({ change }) => [...change.keys()]))];
      const settings = names.map((name) => ({ name, rows: batch.filter(({ change }) => change.has(name)) }));
      const cases = settings.map(
        ({ name, rows }) => `${name} = CASE id ${'WHEN ? THEN ? '.repeat(rows.length)}ELSE ${name} END`,
      );
      const tests = batch.map(({ where }) => [...where.keys()].map((name) => `${name} = ?`).join(' AND '));
      const { affectedRows } = await manager.query<{ affectedRows: number }>(
        `UPDATE ${this.name} FORCE INDEX (PRIMARY) SET ${cases.join(', ')} WHERE ${tests.join(' OR ')}`,
        [
          ...settings.flatMap(({ name, rows }) => rows.flatMap((row) => [row.where.get('id'), row.change.get(name)])),
          ...batch.flatMap(({ where }) => [...where.values()]),
        ],
      );
      matched += affectedRows;
    }
    return matched;
  }

  /** The fields that are given, by their columns' names. */
  private stored(fields: Partial<Row>): Map<string, unknown> {
    const given = this.columns.filter(({ property }) => Reflect.get(fields, property) !== undefined);
    return new Map(given.map(({ property, name, to }) => [name, to(Reflect.get(fields, property))]));
  }
}

function inBatches<Row>(rows: Row[], valuesOf: (row: Row) => unknown[]): Row[][] {
  const batches: Row[][] = [];
  let room = 0;
  for (const row of rows) {
    const size = valuesOf(row).reduce<number>((sum, value) => sum + sizeOf(value), 0);
    if (batches.length === 0 || size > room) {
      batches.push([]);
      room = MAX_BATCH_BYTES;
    }
    batches.at(-1)!.push(row);
    room -= size;
  }
  return batches;
}

function sizeOf(value: unknown): number {
  return typeof value === 'string' || Buffer.isBuffer(value) ? value.length : 0;
}

const UNCHANGED: Conversion = { to: (value) => value, from: (stored) => stored };
const BY_TYPE: Record<string, Conversion> = {
  boolean: { ...UNCHANGED, from: Boolean },
  'simple-json': { to: (value) => JSON.stringify(value), from: (text): unknown => JSON.parse(text as string) },
};

function columnOf([property, { type, transformer, select }]: [string, EntitySchemaColumnOptions]): Column {
  const name = property.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  const conversion = (transformer as Conversion | undefined) ?? BY_TYPE[type as string] ?? UNCHANGED;
  return { ...conversion, property, name, isRead: select !== false };
}
