import { sql, type Kysely, type RawBuilder, type SqlBool } from 'kysely';
import { storeDamaged } from '../../store/faults.js';
import {
  PRIMARY_KEYS,
  type Filter,
  type Rows,
  type Table,
  type TableName,
} from '../../store/tables.js';

export type Database = Kysely<Record<string, Record<string, unknown>>>;

export type ValueType = 'number' | 'text' | 'bytes';

/** How a database's driver hands over values. */
export interface Codec {
  select(column: string, type: ValueType): string;
  text(selected: unknown): string;
}

/** A column's name, or the SQL that it is computed by, and its type. */
type Column = readonly [source: string, type: ValueType, presence?: 'nullable' | 'computed'];

const COLUMNS: { readonly [Name in TableName]: Record<keyof Rows[Name], Column> } = {
  speakers: {
    id: ['id', 'number'],
    speaker: ['name', 'text'],
    key: ['name_key', 'text'],
    fingerprint: ['fingerprint', 'text'],
    recordings: ['recordings', 'number'],
    speechSeconds: ['speech_seconds', 'number'],
  },
  recordings: {
    speakerId: ['speaker_id', 'number'],
    id: ['id', 'text'],
    label: ['label', 'text', 'nullable'],
    addedAt: ['added_at', 'text'],
    speechSeconds: ['speech_seconds', 'number'],
    exponent: ['exponent', 'number'],
    pcm: ['pcm', 'bytes'],
    bytes: ['length(pcm)', 'number', 'computed'],
  },
  models: {
    source: ['source', 'text'],
    slot: ['slot', 'text'],
    key: ['key', 'text'],
    data: ['data', 'bytes'],
  },
  counters: { name: ['name', 'text'], value: ['value', 'number'] },
  conversations: {
    id: ['id', 'text'],
    hash: ['hash', 'text'],
    pathKey: ['path_key', 'text'],
    state: ['state', 'text'],
    version: ['version', 'number'],
    details: ['details', 'text'],
  },
  appearances: {
    conversation: ['conversation', 'text'],
    cluster: ['cluster', 'number'],
    voice: ['voice', 'number'],
    speakerId: ['speaker_id', 'number', 'nullable'],
    recording: ['recording', 'text', 'nullable'],
    erased: ['erased', 'number'],
    seconds: ['seconds', 'number'],
    spans: ['spans', 'text'],
    refused: ['refused', 'text'],
  },
  parts: {
    conversation: ['conversation', 'text'],
    kind: ['kind', 'text'],
    position: ['position', 'number'],
    version: ['version', 'number'],
    digest: ['digest', 'text'],
    data: ['data', 'bytes'],
  },
};

/** Databases limit the parameters of a statement, so a longer list is taken in several. */
const MAX_LIST = 500;

export class SqlTable<Name extends TableName, Row = Rows[Name]> implements Table<Row> {
  private readonly table: string;
  private readonly columns: Record<string, Column>;

  constructor(
    private readonly name: Name,
    private readonly db: Database,
    private readonly codec: Codec,
    format: number,
  ) {
    this.table = `whospoke_${name}`;
    const lacksKeys = name === 'speakers' && format === 1;
    this.columns = lacksKeys ? { ...COLUMNS.speakers, key: ['name', 'text'] } : COLUMNS[name];
  }

  async select<Wanted extends keyof Row>(
    filter: Filter<Row> = {},
    wanted?: readonly Wanted[],
  ): Promise<Pick<Row, Wanted>[]> {
    const { codec, columns } = this;
    const fields = (wanted as readonly string[] | undefined) ?? Object.keys(columns);
    const selections = fields.map((field) =>
      sql.raw(codec.select(columns[field][0], columns[field][1])).as(field),
    );
    const query = this.db.selectFrom(this.table).select(selections);
    const pages: Record<string, unknown>[][] = [];
    for (const condition of this.conditions(filter)) {
      pages.push(await query.where(condition).execute());
    }
    const rows = pages.flat();
    for (const field of fields) {
      const [, type, presence] = columns[field];
      for (const row of rows) {
        if (row[field] === null && presence !== 'nullable') throw storeDamaged();
        if (row[field] !== null && type === 'text') row[field] = codec.text(row[field]);
      }
    }
    return rows as Pick<Row, Wanted>[];
  }

  async count(filter: Filter<Row> = {}): Promise<number> {
    const query = this.db.selectFrom(this.table).select(sql`count(*)`.as('count'));
    let count = 0;
    for (const condition of this.conditions(filter)) {
      count += Number((await query.where(condition).executeTakeFirstOrThrow()).count);
    }
    return count;
  }

  async put(row: Row): Promise<void> {
    const values = this.valuesOf(row);
    const key = PRIMARY_KEYS[this.name].map((field) => this.columns[field as string][0]);
    const others = Object.keys(values).filter((column) => !key.includes(column));
    const changes = Object.fromEntries(others.map((name) => [name, sql.ref(`excluded.${name}`)]));
    await this.db
      .insertInto(this.table)
      .values(values)
      .onConflict((conflict) => conflict.columns(key).doUpdateSet(changes))
      .execute();
  }

  async update(filter: Filter<Row>, changes: Partial<Row>): Promise<void> {
    const query = this.db.updateTable(this.table).set(this.valuesOf(changes));
    for (const condition of this.conditions(filter)) await query.where(condition).execute();
  }

  async delete(filter: Filter<Row>): Promise<void> {
    const query = this.db.deleteFrom(this.table);
    for (const condition of this.conditions(filter)) await query.where(condition).execute();
  }

  private valuesOf(row: Partial<Row>): Record<string, unknown> {
    return Object.fromEntries(
      Object.entries(this.columns)
        .filter(([field, [, , presence]]) => field in row && presence !== 'computed')
        .map(([field, [column]]) => [column, row[field as keyof Row]]),
    );
  }

  /** Conditions that between them match each row of the filter once. */
  private conditions(filter: Filter<Row>): RawBuilder<SqlBool>[] {
    let conditions = [sql<SqlBool>`true`];
    for (const [field, wanted] of Object.entries(filter)) {
      const tests = testsOf(sql.raw(this.columns[field][0]), wanted);
      conditions = conditions.flatMap((sofar) =>
        tests.map((test) => sql<SqlBool>`${sofar} and ${test}`),
      );
    }
    return conditions;
  }
}

function testsOf(column: RawBuilder<unknown>, wanted: unknown): RawBuilder<unknown>[] {
  if (typeof wanted !== 'object') return [sql`${column} = ${wanted}`];
  if (!Array.isArray(wanted)) return [sql`${column} > ${Object(wanted).above}`];
  const values = [...new Set(wanted)];
  return Array.from({ length: Math.ceil(values.length / MAX_LIST) }, (_, page) => {
    return sql`${column} in (${sql.join(values.slice(page * MAX_LIST, (page + 1) * MAX_LIST))})`;
  });
}
