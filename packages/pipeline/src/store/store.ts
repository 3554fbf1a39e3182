import { readArchive, writeArchive, type ArchivedSpeaker } from './archive.js';
import { addRecordings, findSpeaker, removeRecordings, renameSpeaker } from './changes.js';
import { recordingNotFound } from './faults.js';
import { WANTED_ENROLLMENT_SECONDS } from './limits.js';
import { byCodeUnits, speakerName } from './names.js';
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

export interface ImportReport {
  /** In the file. */
  readonly speakers: number;
  /** New to the store. */
  readonly recordings: number;
}

function progressOf({ speaker, speechSeconds }: SpeakerRow): EnrollmentProgress {
  const wantedSeconds = Math.max(0, Math.ceil(WANTED_ENROLLMENT_SECONDS - speechSeconds));
  return { speaker, speechSeconds, wantedSeconds };
}

/** Keeps people's enrolment speech, and caches the models made from it. */
export abstract class Store {
  protected abstract read<T>(work: (tables: Tables) => Promise<T>): Promise<T>;
  /** All or nothing, and one writer at a time. */
  protected abstract write<T>(work: (tables: Tables) => Promise<T>): Promise<T>;
  abstract close(): Promise<void>;

  /** Grows with every change to names or speech, whichever process made it. One cheap query. */
  revision(): Promise<number> {
    return this.read((tables) => tables.revision());
  }

  /** Everyone, by name. */
  async list(): Promise<SpeakerSummary[]> {
    return (await this.voices()).map((row) => ({ ...progressOf(row), recordings: row.recordings }));
  }

  show(name: string): Promise<SpeakerDetails> {
    return this.read(async (tables) => {
      const row = await findSpeaker(tables, speakerName(name));
      const recordings = (await tables.recordings(row.speaker))
        .map(({ id, label, speechSeconds, addedAt }) => ({ id, label, speechSeconds, addedAt }))
        .sort((a, b) => byCodeUnits(a.addedAt + a.label + a.id, b.addedAt + b.label + b.id));
      return { ...progressOf(row), recordings };
    });
  }

  /** What is kept of a recording, at the working rate and at a level for listening. */
  audio(name: string, id: string): Promise<Float32Array> {
    return this.read(async (tables) => {
      const { speaker } = await findSpeaker(tables, speakerName(name));
      const [recording] = isId(id) ? await tables.speech(speaker, id) : [];
      if (!recording) throw recordingNotFound(speaker);
      return unpackSpeech({ pcm: recording.pcm, exponent: 0 });
    });
  }

  rename(name: string, newName: string): Promise<void> {
    return this.write((tables) => renameSpeaker(tables, speakerName(name), speakerName(newName)));
  }

  /** Erases the name, the speech and every model made from it. */
  remove(name: string): Promise<void> {
    return this.write((tables) => removeRecordings(tables, speakerName(name)));
  }

  /** Erases one recording. With a person's last recording, the person goes too. */
  removeRecording(name: string, id: string): Promise<void> {
    return this.write((tables) => removeRecordings(tables, speakerName(name), id));
  }

  /** Everyone's names and recordings, as a stream of bytes that `import` reads. */
  export(): AsyncGenerator<Uint8Array> {
    return writeArchive(this.everyone());
  }

  /** Adds an export to what is here, without doubles. A damaged export changes nothing. */
  import(bytes: Uint8Array | AsyncIterable<Uint8Array>): Promise<ImportReport> {
    return this.write(async (tables) => {
      const report = { speakers: 0, recordings: 0 };
      for await (const { speaker, recordings } of readArchive(bytes)) {
        report.recordings += (await addRecordings(tables, speaker, recordings)).length;
        report.speakers += 1;
      }
      return report;
    });
  }

  /** @internal */
  async voices(): Promise<SpeakerRow[]> {
    const rows = await this.read((tables) => tables.speakers());
    return rows.sort((a, b) => byCodeUnits(a.speaker, b.speaker));
  }

  /** @internal By id, so that a model does not depend on the order of enrolment. */
  async speech(speaker: string, id?: string): Promise<Recording[]> {
    const recordings = await this.read((tables) => tables.speech(speaker, id));
    return recordings.sort((a, b) => byCodeUnits(a.id, b.id));
  }

  /** @internal The model is kept if nobody else has changed the person's speech meanwhile. */
  add(
    speaker: string,
    recordings: readonly Recording[],
    model?: ModelRow,
  ): Promise<EnrollmentProgress & { added: Recording[] }> {
    return this.write(async (tables) => {
      const added = await addRecordings(tables, speaker, recordings);
      const row = await findSpeaker(tables, speaker);
      if (model?.source === row.fingerprint) await tables.putModel(model);
      return { ...progressOf(row), added };
    });
  }

  /** @internal */
  models(sources: readonly string[], slots: readonly string[]): Promise<ModelRow[]> {
    return this.read((tables) => tables.models(sources, slots));
  }

  /** @internal Drops any model whose speech may have been erased since `revision`. */
  saveModels(models: readonly ModelRow[], revision: number): Promise<void> {
    return this.write(async (tables) => {
      const isCurrent = (await tables.revision()) === revision;
      const voices = isCurrent ? [] : await tables.speakers();
      for (const model of models) {
        if (isCurrent || voices.some(({ fingerprint }) => fingerprint === model.source)) {
          await tables.putModel(model);
        }
      }
    });
  }

  private async *everyone(): AsyncGenerator<ArchivedSpeaker> {
    for (const { speaker } of await this.voices()) {
      const recordings = await this.speech(speaker);
      if (recordings.length > 0) yield { speaker, recordings };
    }
  }
}
