// Rows and no rules: all that a kind of database has to supply. docs/privacy.md lists the tables.
import type { Speech } from './speech.js';

export interface SpeakerRow {
  /** Never changes, and is never given to anyone else. */
  readonly id: number;
  readonly speaker: string;
  /** See `nameKey`. */
  readonly key: string;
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

export type Recording = RecordingInfo & Speech;

export interface RecordingRow extends Recording {
  readonly speakerId: number;
  /** The length of `pcm`, which can be had without reading it. */
  readonly bytes: number;
}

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

export interface ConversationRow {
  readonly id: string;
  /** SHA-256 of the audio file. */
  readonly hash: string;
  /** A digest of the file's path, which unlike the path may stand in an index. */
  readonly pathKey: string;
  readonly state: string;
  readonly version: number;
  /** JSON. */
  readonly details: string;
}

/** One voice in one conversation. */
export interface AppearanceRow {
  readonly conversation: string;
  /** What the conversation's turns and embeddings call the voice. */
  readonly cluster: number;
  /** The same in every conversation that the voice is heard in. */
  readonly voice: number;
  readonly speakerId: number | null;
  /** The recording of that speaker which was cut from here, if one was. */
  readonly recording: string | null;
  /** 1 if the speaker was erased, after which the voice is never embedded again. */
  readonly erased: number;
  readonly seconds: number;
  /** JSON: its cleanest spans. */
  readonly spans: string;
  /** JSON: the ids of the speakers that the user has said it is not. */
  readonly refused: string;
}

/** A conversation's bulk: its turns, embeddings, transcript, waveform, or a piece of its audio. */
export interface PartRow {
  readonly conversation: string;
  readonly kind: string;
  readonly position: number;
  readonly version: number;
  readonly digest: string;
  readonly data: Uint8Array;
}

export interface Rows {
  speakers: SpeakerRow;
  recordings: RecordingRow;
  models: ModelRow;
  counters: { readonly name: string; readonly value: number };
  conversations: ConversationRow;
  appearances: AppearanceRow;
  parts: PartRow;
}

export type TableName = keyof Rows;

export const PRIMARY_KEYS: { readonly [Name in TableName]: readonly (keyof Rows[Name])[] } = {
  speakers: ['id'],
  recordings: ['speakerId', 'id'],
  models: ['source', 'slot'],
  counters: ['name'],
  conversations: ['id'],
  appearances: ['conversation', 'cluster'],
  parts: ['conversation', 'kind', 'position'],
};

/** Each column equals a value, is one of several, or is above a number. */
export type Filter<Row> = {
  readonly [Column in keyof Row]?:
    NonNullable<Row[Column]> | readonly Row[Column][] | { readonly above: number };
};

export interface Table<Row> {
  /** In any order. */
  select<Column extends keyof Row = keyof Row>(
    filter?: Filter<Row>,
    columns?: readonly Column[],
  ): Promise<Pick<Row, Column>[]>;
  count(filter?: Filter<Row>): Promise<number>;
  /** Replaces any row with the same primary key. */
  put(row: Row): Promise<void>;
  update(filter: Filter<Row>, changes: Partial<Row>): Promise<void>;
  delete(filter: Filter<Row>): Promise<void>;
}

export type Tables = { readonly [Name in TableName]: Table<Rows[Name]> } & {
  /** As the transaction has left it so far. */
  revision: number;
  /** Set by a transaction that deletes something personal, for the database to clear up after. */
  erased?: 'names' | 'data';
};

/** The tables that `make` supplies, each under its name. */
export function tablesOf(
  revision: number,
  make: <Name extends TableName>(name: Name) => Table<Rows[Name]>,
): Tables {
  const names = Object.keys(PRIMARY_KEYS) as TableName[];
  return { ...Object.fromEntries(names.map((name) => [name, make(name)])), revision } as Tables;
}

/**
 * A number above `last`: the time in microseconds, with random low digits. A plain count would
 * come out the same in two copies of a store that were changed in different ways.
 */
export function stampAfter(last: number): number {
  return Math.max(last + 1, 1000 * Date.now()) + Math.floor(1000 * Math.random());
}

export async function counter(tables: Tables, name: string): Promise<number> {
  return (await tables.counters.select({ name }, ['value'])).at(0)?.value ?? 0;
}

/** Changes a counter, and returns its new value. */
export async function advance(
  tables: Tables,
  name: string,
  next: (value: number) => number = (value) => value + 1,
): Promise<number> {
  const value = next(await counter(tables, name));
  await tables.counters.put({ name, value });
  return value;
}
