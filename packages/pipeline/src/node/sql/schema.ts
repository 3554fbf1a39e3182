import { sql, type Kysely } from 'kysely';

/** Raise it with any change to these tables that an older release would misread. */
export const FORMAT = 1;

export interface Schema {
  /** One row. */
  whospoke_store: { format: number; revision: number };
  whospoke_speakers: {
    id: number;
    name: string;
    fingerprint: string;
    recordings: number;
    speech_seconds: number;
  };
  whospoke_recordings: {
    speaker_id: number;
    id: string;
    label: string | null;
    added_at: string;
    speech_seconds: number;
    exponent: number;
    pcm: Uint8Array;
  };
  whospoke_models: { source: string; slot: string; key: string; data: Uint8Array };
}

export type Database = Kysely<Schema>;

/** Where the databases' definitions of the tables differ. */
export interface ColumnTypes {
  readonly bytes: string;
  /** Columns that go before anything personal in a row. */
  readonly padding: string;
}

export async function createSchema(db: Database, { bytes, padding }: ColumnTypes): Promise<void> {
  const statements = [
    'create table whospoke_store (format integer not null, revision integer not null)',
    `insert into whospoke_store values (${FORMAT}, 0)`,
    `create table whospoke_speakers (
      id integer primary key, name text not null unique, fingerprint text not null,
      recordings integer not null, speech_seconds double precision not null)`,
    `create table whospoke_recordings (
      speaker_id integer not null, id text not null, ${padding}
      label text, added_at text not null, speech_seconds double precision not null,
      exponent integer not null, pcm ${bytes} not null, primary key (speaker_id, id))`,
    `create table whospoke_models (
      source text not null, slot text not null, ${padding}
      key text not null, data ${bytes} not null, primary key (source, slot))`,
  ];
  for (const statement of statements) await sql.raw(statement).execute(db);
}
