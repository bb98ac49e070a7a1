import type { EntityManager, EntitySchema, EntitySchemaColumnOptions } from 'typeorm';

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

  async insert(manager: EntityManager, rows: Row[]): Promise<void> {
    const given = this.columns.filter(({ property, isRead }) => isRead || rows.some((row) => property in row));
    const values = rows.map((row) => given.map(({ property, to }) => to(Reflect.get(row, property))));
    await manager.query(`INSERT INTO ${this.name} (${given.map(({ name }) => name).join(', ')}) VALUES ?`, [values]);
  }

  /** Whether any row matched. */
  async update(manager: EntityManager, change: Partial<Row>, where: string, values: unknown[]): Promise<boolean> {
    const changed = this.columns.filter(({ property }) => Reflect.get(change, property) !== undefined);
    const { affectedRows } = await manager.query<{ affectedRows: number }>(
      `UPDATE ${this.name} SET ${changed.map(({ name }) => `${name} = ?`).join(', ')} WHERE ${where}`,
      [...changed.map(({ property, to }) => to(Reflect.get(change, property))), ...values],
    );
    return affectedRows > 0;
  }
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
