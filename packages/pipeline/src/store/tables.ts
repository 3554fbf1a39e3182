import type { Speech } from './speech.js';

export interface SpeakerRow {
  readonly speaker: string;
  /** Of the person's recordings. */
  readonly fingerprint: string;
  readonly recordings: number;
  readonly speechSeconds: number;
}

export interface RecordingInfo {
  readonly id: string;
  readonly label: string | null;
  readonly speechSeconds: number;
  /** ISO 8601. */
  readonly addedAt: string;
}

export interface RecordingRow extends RecordingInfo {
  readonly bytes: number;
}

export type Recording = RecordingInfo & Speech;

/** The `source` of a model that was made from more than one person's speech. */
export const EVERYONE = 'everyone';

export interface ModelRow {
  /** The fingerprint of the speech that the model was made from, or `EVERYONE`. */
  readonly source: string;
  /** Tells apart the models of one source. A new model replaces the one in its slot. */
  readonly slot: string;
  /** Whatever else the model depends on. */
  readonly key: string;
  readonly data: Uint8Array;
}

/** Rows and no rules: all that a kind of database has to supply. Rows come in any order. */
export interface Tables {
  revision(): Promise<number>;
  advanceRevision(): Promise<void>;

  /** Everyone, or the one of that name. */
  speakers(name?: string): Promise<SpeakerRow[]>;
  putSpeaker(row: SpeakerRow): Promise<void>;
  renameSpeaker(name: string, newName: string): Promise<void>;
  deleteSpeaker(name: string): Promise<void>;

  recordings(name: string): Promise<RecordingRow[]>;
  speech(name: string, id?: string): Promise<Recording[]>;
  insertRecording(name: string, recording: Recording): Promise<void>;
  deleteRecordings(name: string, id?: string): Promise<void>;

  models(sources: readonly string[], slots: readonly string[]): Promise<ModelRow[]>;
  putModel(row: ModelRow): Promise<void>;
  deleteModels(sources: readonly string[]): Promise<void>;
}
