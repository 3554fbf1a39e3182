import { CompiledQuery, sql, type Expression } from 'kysely';
import { storeDamaged } from '../../store/faults.js';
import type { ModelRow, Recording, RecordingRow, SpeakerRow, Tables } from '../../store/tables.js';
import type { Engine } from './engine.js';
import type { Database } from './schema.js';

const RECORDING_INFO = [
  'id',
  'label',
  'speech_seconds as speechSeconds',
  'added_at as addedAt',
] as const;

/** Every call of a recognizer runs this, so it is compiled once. */
const REVISION_QUERY = CompiledQuery.raw('select revision from whospoke_store');

const idOf = (name: string): Expression<number> =>
  sql`(select id from whospoke_speakers where name = ${name})`;

export class SqlTables implements Tables {
  constructor(
    private readonly db: Database,
    private readonly engine: Engine,
  ) {}

  async revision(): Promise<number> {
    const [row] = (await this.db.executeQuery<{ revision: number }>(REVISION_QUERY)).rows;
    if (!row) throw storeDamaged();
    return row.revision;
  }

  async advanceRevision(): Promise<void> {
    await sql`update whospoke_store set revision = revision + 1`.execute(this.db);
  }

  speakers(name?: string): Promise<SpeakerRow[]> {
    const query = this.db
      .selectFrom('whospoke_speakers')
      .select(['name as speaker', 'fingerprint', 'recordings', 'speech_seconds as speechSeconds']);
    return (name === undefined ? query : query.where('name', '=', name)).execute();
  }

  async putSpeaker({ speaker, fingerprint, recordings, speechSeconds }: SpeakerRow): Promise<void> {
    const id = sql<number>`(select coalesce(max(id), 0) + 1 from whospoke_speakers)`;
    const totals = { fingerprint, recordings, speech_seconds: speechSeconds };
    await this.db
      .insertInto('whospoke_speakers')
      .values({ id, name: speaker, ...totals })
      .onConflict((conflict) => conflict.column('name').doUpdateSet(totals))
      .execute();
  }

  async renameSpeaker(name: string, newName: string): Promise<void> {
    await this.db
      .updateTable('whospoke_speakers')
      .set({ name: newName })
      .where('name', '=', name)
      .execute();
    await this.engine.scrubNames(this.db);
  }

  async deleteSpeaker(name: string): Promise<void> {
    await this.db.deleteFrom('whospoke_speakers').where('name', '=', name).execute();
    await this.engine.scrubNames(this.db);
  }

  recordings(name: string): Promise<RecordingRow[]> {
    return this.db
      .selectFrom('whospoke_recordings')
      .select([...RECORDING_INFO, sql<number>`length(pcm)`.as('bytes')])
      .where('speaker_id', '=', idOf(name))
      .execute();
  }

  speech(name: string, id?: string): Promise<Recording[]> {
    const query = this.db
      .selectFrom('whospoke_recordings')
      .select([...RECORDING_INFO, 'exponent', 'pcm'])
      .where('speaker_id', '=', idOf(name));
    return (id === undefined ? query : query.where('id', '=', id)).execute();
  }

  async insertRecording(name: string, recording: Recording): Promise<void> {
    const { id, label, exponent, pcm, addedAt, speechSeconds } = recording;
    const columns = { id, label, exponent, pcm, added_at: addedAt, speech_seconds: speechSeconds };
    await this.db
      .insertInto('whospoke_recordings')
      .values({ speaker_id: idOf(name), ...columns })
      .execute();
  }

  async deleteRecordings(name: string, id?: string): Promise<void> {
    const query = this.db.deleteFrom('whospoke_recordings').where('speaker_id', '=', idOf(name));
    await (id === undefined ? query : query.where('id', '=', id)).execute();
  }

  models(sources: readonly string[], slots: readonly string[]): Promise<ModelRow[]> {
    return this.db
      .selectFrom('whospoke_models')
      .select(['source', 'slot', 'key', 'data'])
      .where('source', 'in', sources)
      .where('slot', 'in', slots)
      .execute();
  }

  async putModel(row: ModelRow): Promise<void> {
    await this.db
      .insertInto('whospoke_models')
      .values(row)
      .onConflict((conflict) =>
        conflict
          .columns(['source', 'slot'])
          .doUpdateSet({ key: sql`excluded.key`, data: sql`excluded.data` }),
      )
      .execute();
  }

  async deleteModels(sources: readonly string[]): Promise<void> {
    await this.db.deleteFrom('whospoke_models').where('source', 'in', sources).execute();
  }
}
