import { Migrator, sql, type Migration } from 'kysely';
import { nameKey } from '../../store/names.js';
import type { Engine } from './sql-store.js';
import { SqlTable, type Database } from './sql-table.js';

/** Raise it with any change to the tables that an older release would misread. */
export const FORMAT = 2;

/**
 * Makes the tables, or brings them up to date. It runs inside the caller's transaction, under the
 * write lock, so a kill undoes all of it and a second process finds it done.
 */
export async function migrate(db: Database, engine: Engine, format: number): Promise<void> {
  const { error } = await new Migrator({
    db,
    provider: { getMigrations: async () => migrationsFor(engine, format) },
    disableTransactions: true,
    migrationTableSchema: await engine.schemaName(db),
    migrationTableName: 'whospoke_migrations',
    migrationLockTableName: 'whospoke_migrations_lock',
  }).migrateToLatest();
  if (error) throw error;
}

async function run(db: Database, statements: readonly string[]): Promise<void> {
  for (const statement of statements) await sql.raw(statement).execute(db);
}

function migrationsFor(engine: Engine, format: number): Record<string, Migration> {
  const { bytes, padding } = engine.columnTypes;
  return {
    '1-speakers': {
      async up(db) {
        // Format 1 kept no list of its migrations.
        if (format > 0) return;
        await run(db, [
          'create table whospoke_store (format integer not null, revision integer not null)',
          'insert into whospoke_store values (1, 0)',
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
        ]);
      },
    },

    '2-conversations': {
      async up(db) {
        // Ids go on from a random point, so that one taken from another store fits nobody here.
        const gap = Math.floor(2 ** 30 * Math.random());
        await run(db, [
          'update whospoke_store set format = 2',
          'create table whospoke_counters (name text primary key, value bigint not null)',
          `insert into whospoke_counters
            select 'last speaker', coalesce(max(id), 0) + ${gap} from whospoke_speakers`,
          `alter table whospoke_speakers add column name_key text not null default ''`,
          'update whospoke_speakers set name_key = name',
          'create index whospoke_speakers_by_key on whospoke_speakers (name_key)',
          `create table whospoke_conversations (
            id text primary key, hash text not null, path_key text not null, state text not null,
            version bigint not null, ${padding} details text not null)`,
          'create index whospoke_conversations_by_hash on whospoke_conversations (hash)',
          'create index whospoke_conversations_by_path on whospoke_conversations (path_key)',
          'create index whospoke_conversations_by_state on whospoke_conversations (state)',
          `create table whospoke_appearances (
            conversation text not null, cluster integer not null, voice integer not null,
            speaker_id integer, recording text, erased integer not null,
            seconds double precision not null, spans text not null, refused text not null,
            primary key (conversation, cluster))`,
          'create index whospoke_appearances_by_voice on whospoke_appearances (voice)',
          'create index whospoke_appearances_by_speaker on whospoke_appearances (speaker_id)',
          `create table whospoke_parts (
            conversation text not null, kind text not null, position integer not null,
            version bigint not null, digest text not null, ${padding}
            data ${bytes} not null, primary key (conversation, kind, position))`,
          'create index whospoke_parts_by_version on whospoke_parts (kind, version)',
          ...engine.format2Statements,
        ]);
        const speakers = new SqlTable('speakers', db, engine, 2);
        for (const { id, speaker } of await speakers.select({}, ['id', 'speaker'])) {
          const key = nameKey(speaker);
          if (key !== speaker) await speakers.update({ id }, { key });
        }
      },
    },
  };
}
