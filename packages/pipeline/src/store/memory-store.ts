import pLimit from 'p-limit';
import { Store } from './store.js';
import {
  PRIMARY_KEYS,
  tablesOf,
  type Filter,
  type Rows,
  type Table,
  type TableName,
  type Tables,
} from './tables.js';

/**
 * A store that lasts as long as the program. `export` and `import` carry it further.
 *
 * @example
 * const store = new MemoryStore();
 * await store.import(bytesOfExport);
 * const recognizer = new Recognizer({ store });
 */
export class MemoryStore extends Store {
  private tables = tablesOf(0, emptyTable);
  private readonly inTurn = pLimit(1);

  /** @internal */
  read<T>(work: (tables: Tables) => Promise<T>): Promise<T> {
    return work(this.tables);
  }

  /** @internal */
  write<T>(work: (tables: Tables) => Promise<T>): Promise<T> {
    return this.inTurn(async () => {
      const { tables } = this;
      const draft = tablesOf(tables.revision, (name) =>
        (tables[name] as MemoryTable<Rows[typeof name]>).draft(),
      );
      const result = await work(draft);
      this.tables = draft;
      return result;
    });
  }

  protected snapshot(
    bytesOf: (tables: Tables) => AsyncGenerator<Uint8Array>,
  ): AsyncGenerator<Uint8Array> {
    return bytesOf(this.tables);
  }

  async close(): Promise<void> {}
}

export function emptyTable<Name extends TableName>(name: Name): Table<Rows[Name]> {
  return new MemoryTable(PRIMARY_KEYS[name], new Map());
}

/** Rows are replaced and never changed, and a draft copies its map before it first writes. */
class MemoryTable<Row> implements Table<Row> {
  private isShared = true;

  constructor(
    private readonly primaryKey: readonly (keyof Row)[],
    private rows: Map<string, Row>,
  ) {}

  draft(): MemoryTable<Row> {
    return new MemoryTable(this.primaryKey, this.rows);
  }

  async select<Column extends keyof Row>(
    filter: Filter<Row> = {},
    columns?: readonly Column[],
  ): Promise<Pick<Row, Column>[]> {
    const rows = this.matching(filter);
    if (!columns) return rows;
    return rows.map(
      (row) =>
        Object.fromEntries(columns.map((column) => [column, row[column]])) as Pick<Row, Column>,
    );
  }

  async count(filter: Filter<Row> = {}): Promise<number> {
    return this.matching(filter).length;
  }

  async put(row: Row): Promise<void> {
    this.writable().set(this.keyOf(row), row);
  }

  async update(filter: Filter<Row>, changes: Partial<Row>): Promise<void> {
    for (const row of this.matching(filter)) await this.put({ ...row, ...changes });
  }

  async delete(filter: Filter<Row>): Promise<void> {
    for (const row of this.matching(filter)) this.writable().delete(this.keyOf(row));
  }

  private matching(filter: Filter<Row>): Row[] {
    let rows = [...this.rows.values()];
    for (const column in filter) {
      const passes = testOf(filter[column]);
      rows = rows.filter((row) => passes(row[column]));
    }
    return rows;
  }

  private keyOf(row: Row): string {
    return JSON.stringify(this.primaryKey.map((column) => row[column]));
  }

  private writable(): Map<string, Row> {
    if (this.isShared) this.rows = new Map(this.rows);
    this.isShared = false;
    return this.rows;
  }
}

function testOf(wanted: unknown): (value: unknown) => boolean {
  if (typeof wanted !== 'object') return (value) => value === wanted;
  if (!Array.isArray(wanted)) return (value) => Number(value) > Object(wanted).above;
  const choices = new Set(wanted);
  return (value) => choices.has(value);
}
