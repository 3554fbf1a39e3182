import { WhospokeError } from '../core/errors.js';
import { writeExport } from './export-file.js';
import { exportItems, type Damage } from './export.js';
import {
  REMEDY_FOR_DAMAGE,
  UnconfirmedWrite,
  recordingNotFound,
  speakerNotFound,
} from './faults.js';
import { importExport, type ImportReport } from './import.js';
import { WANTED_ENROLLMENT_SECONDS } from './limits.js';
import { byCodeUnits, speakerName } from './names.js';
import {
  RECORDING,
  RECORDING_INFO,
  addRecordings,
  enrolleeRow,
  findSpeaker,
  mergeSpeakers,
  removeRecordings,
  renameSpeaker,
  requireSpeaker,
  type Enrollee,
} from './speakers.js';
import { isId, unpackSpeech } from './speech.js';
import type { ModelRow, Recording, RecordingInfo, SpeakerRow, Tables } from './tables.js';

export interface EnrollmentProgress {
  readonly speaker: string;
  /** Enrolled so far. */
  readonly speechSeconds: number;
  /** Still wanted; 0 once there is enough. */
  readonly wantedSeconds: number;
}

export interface SpeakerSummary extends EnrollmentProgress {
  readonly recordings: number;
}

export interface SpeakerDetails extends EnrollmentProgress {
  /** Oldest first. */
  readonly recordings: readonly RecordingInfo[];
}

export interface ExportOptions {
  /** Leave out what is damaged, and report it here. Without this, damage ends the export. */
  readonly onDamage?: (damage: Damage) => void;
}

type Addition = EnrollmentProgress & { added: Recording[] };

function progressOf({ speaker, speechSeconds }: SpeakerRow): EnrollmentProgress {
  const wantedSeconds = Math.max(0, Math.ceil(WANTED_ENROLLMENT_SECONDS - speechSeconds));
  return { speaker, speechSeconds, wantedSeconds };
}

/** Keeps people's enrolment speech and saved conversations, and caches the models made from them. */
export abstract class Store {
  /** @internal Sees one state of the store. */
  abstract read<T>(work: (tables: Tables) => Promise<T>): Promise<T>;
  /** @internal All or nothing, and one writer at a time. */
  abstract write<T>(work: (tables: Tables) => Promise<T>): Promise<T>;
  /** Bytes made from one state of the store, however slowly they are taken. */
  protected abstract snapshot(
    bytesOf: (tables: Tables) => AsyncGenerator<Uint8Array>,
  ): AsyncGenerator<Uint8Array>;
  abstract close(): Promise<void>;

  /**
   * Grows with every change to names or speech, whichever process made it, and is another number
   * in another store. One cheap query.
   */
  revision(): Promise<number> {
    return this.read(async (tables) => tables.revision);
  }

  /** Everyone, by name. */
  async list(): Promise<SpeakerSummary[]> {
    return (await this.speakers()).map((row) => ({
      ...progressOf(row),
      recordings: row.recordings,
    }));
  }

  /** One person, with their recordings. */
  show(name: string): Promise<SpeakerDetails> {
    return this.read(async (tables) => {
      const row = await requireSpeaker(tables, name);
      const recordings = await tables.recordings.select({ speakerId: row.id }, RECORDING_INFO);
      recordings.sort((a, b) =>
        byCodeUnits(a.addedAt + a.label + a.id, b.addedAt + b.label + b.id),
      );
      return { ...progressOf(row), recordings };
    });
  }

  /** What is kept of a recording, at the working rate and at a level for listening. */
  audio(name: string, id: string): Promise<Float32Array> {
    return this.read(async (tables) => {
      const { id: speakerId, speaker } = await requireSpeaker(tables, name);
      const [row] = isId(id) ? await tables.recordings.select({ speakerId, id }, ['pcm']) : [];
      if (!row) throw recordingNotFound(speaker);
      return unpackSpeech({ pcm: row.pcm, exponent: 0 });
    });
  }

  /**
   * Who has a name now. An enrolment for them follows a rename, and fails if they are erased, so
   * take this before a slow upload.
   * @example await recognizer.enroll(await store.enrollee('Ada'), upload)
   */
  async enrollee(name: string): Promise<Enrollee> {
    const row = await this.speaker(name);
    return row ? { speaker: row.speaker, id: row.id } : { speaker: speakerName(name) };
  }

  /** Renames a person, in saved conversations too. Nothing is retrained. */
  rename(name: string, newName: string): Promise<void> {
    return this.write((tables) => renameSpeaker(tables, name, newName));
  }

  /**
   * Joins two people who are one: the second gets the first's recordings and conversations.
   * @example await store.merge('A. Lovelace', 'Ada')
   */
  merge(name: string, into: string): Promise<void> {
    return this.write((tables) => mergeSpeakers(tables, name, into));
  }

  /** Erases the name, the speech, every model made from it, and their saved embeddings. */
  remove(name: string): Promise<void> {
    return this.erase('Nobody was erased.', async (tables) =>
      removeRecordings(tables, await requireSpeaker(tables, name)),
    );
  }

  /**
   * Erases one recording. With a person's last recording, the person goes too, unless `keepSpeaker`
   * makes that a `stale-version` error.
   */
  removeRecording(name: string, id: string, { keepSpeaker = false } = {}): Promise<void> {
    return this.erase('The recording was not erased.', async (tables) => {
      const row = await requireSpeaker(tables, name);
      await removeRecordings(tables, row, id);
      if (keepSpeaker && row.recordings === 1) {
        const message = `That is now the only recording of "${row.speaker}", so it was kept.`;
        throw new WhospokeError('stale-version', message);
      }
    });
  }

  /**
   * The people and conversations of one moment, as a stream of bytes that `import` reads. Throws
   * `store-damaged`, naming what is, rather than write what could not be imported.
   * @example await writeFile('voices.whospoke', store.export())
   */
  export({ onDamage = refuseDamage }: ExportOptions = {}): AsyncGenerator<Uint8Array> {
    return this.snapshot((tables) => writeExport(exportItems(tables, onDamage)));
  }

  /** Adds an export to what is here, without doubles. A damaged export changes nothing. */
  import(bytes: Uint8Array | AsyncIterable<Uint8Array>): Promise<ImportReport> {
    return this.write((tables) => importExport(tables, bytes));
  }

  /**
   * Reads every recording and conversation, and lists what is damaged.
   * @example for (const { message } of await store.check()) console.log(message)
   */
  check(): Promise<Damage[]> {
    return this.read(async (tables) => {
      const found: Damage[] = [];
      const items = exportItems(tables, (damage) => found.push(damage));
      while (!(await items.next()).done);
      return found;
    });
  }

  /** @internal A write whose failure must not be taken for success. */
  async erase<T>(outcome: string, work: (tables: Tables) => Promise<T>): Promise<T> {
    try {
      return await this.write(work);
    } catch (cause) {
      if (!(cause instanceof WhospokeError && cause.code.startsWith('store-'))) throw cause;
      const preface = cause instanceof UnconfirmedWrite ? '' : `${outcome} `;
      throw new WhospokeError(cause.code, preface + cause.message, { cause });
    }
  }

  /** @internal By id, if there is one, or else by name. */
  speaker(who: string | Enrollee): Promise<SpeakerRow | undefined> {
    return this.read((tables) => findSpeaker(tables, who));
  }

  /** @internal */
  async speakers(): Promise<SpeakerRow[]> {
    const rows = await this.read((tables) => tables.speakers.select());
    return rows.sort((a, b) => byCodeUnits(a.speaker, b.speaker));
  }

  /** @internal By id, so that a model does not depend on the order of enrolment. */
  speech(who: string | Enrollee, id?: string): Promise<Recording[]> {
    return this.read(async (tables) => {
      const row = await findSpeaker(tables, who);
      if (!row) return [];
      const filter = { speakerId: row.id, ...(id !== undefined && { id }) };
      const recordings = await tables.recordings.select(filter, RECORDING);
      return recordings.sort((a, b) => byCodeUnits(a.id, b.id));
    });
  }

  /** @internal Without their audio. */
  recordings(speakerId: number): Promise<RecordingInfo[]> {
    return this.read((tables) => tables.recordings.select({ speakerId }, RECORDING_INFO));
  }

  /** @internal The models are kept if nobody else has changed the person's speech meanwhile. */
  add(
    who: string | Enrollee,
    recordings: readonly Recording[],
    models?: readonly ModelRow[],
  ): Promise<Addition> {
    return this.write((tables) => add(tables, who, recordings, models));
  }

  /** @internal As `add`, but stores nothing unless the store is still at `revision`. */
  addAt(revision: number, ...addition: Parameters<Store['add']>): Promise<Addition | undefined> {
    return this.write(async (tables) =>
      tables.revision === revision ? add(tables, ...addition) : undefined,
    );
  }

  /** @internal */
  models(sources: readonly string[], slots: readonly string[]): Promise<ModelRow[]> {
    return this.read((tables) => tables.models.select({ source: sources, slot: slots }));
  }

  /** @internal Drops any model whose speech may have been erased since `revision`. */
  saveModels(models: readonly ModelRow[], revision: number): Promise<void> {
    return this.write(async (tables) => {
      for (const model of models) {
        const isValid =
          tables.revision === revision ||
          (await tables.speakers.count({ fingerprint: model.source })) > 0;
        if (isValid) await tables.models.put(model);
      }
    });
  }
}

async function add(
  tables: Tables,
  ...[who, recordings, models = []]: Parameters<Store['add']>
): Promise<Addition> {
  const person = await enrolleeRow(tables, who);
  const added = await addRecordings(tables, person, recordings);
  const [row] = await tables.speakers.select({ id: person.id });
  if (row.recordings === 0) throw speakerNotFound(row.speaker);
  for (const model of models) if (model.source === row.fingerprint) await tables.models.put(model);
  return { ...progressOf(row), added };
}

function refuseDamage({ message }: Damage): never {
  throw new WhospokeError('store-damaged', `Nothing was exported. ${message} ${REMEDY_FOR_DAMAGE}`);
}
