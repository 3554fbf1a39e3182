// Reads a whole store and checks all that it reads, for `export` and for `check`.
import { describeError } from '../core/errors.js';
import { parseColumn } from './conversations.js';
import {
  isConversationRecord,
  isRecordingEntry,
  type ConversationRecord,
  type SpeakerRecord,
} from './export-records.js';
import { storeDamaged } from './faults.js';
import { byCodeUnits, exactName } from './names.js';
import { RECORDING } from './speakers.js';
import { digest, fingerprintOf, isId } from './speech.js';
import type { Recording, Tables } from './tables.js';

/** Something in a store that is not as it was written. */
export interface Damage {
  /** One line for a person. */
  readonly message: string;
  readonly speaker?: string;
  readonly recording?: string;
  readonly conversation?: string;
}

type Report = (damage: Damage) => void;

/** The headers and bytes of an export. What is damaged is reported and left out. */
export async function* exportItems(
  tables: Tables,
  report: Report,
): AsyncGenerator<Uint8Array | SpeakerRecord | ConversationRecord> {
  const names = new Map<number | null, string>();
  for (const { id, speaker, fingerprint } of await readableSpeakers(tables, report)) {
    const recordings = await soundRecordings(tables, { id, speaker, fingerprint }, report);
    if (recordings.length === 0) continue;
    names.set(id, speaker);
    yield { speaker, recordings: recordings.map(entryOf) };
    yield* recordings.map(({ pcm }) => pcm);
  }

  for (const id of await conversationIds(tables, report)) {
    const record = await unlessDamaged(() => conversationRecord(tables, id, names));
    if (!record) {
      report({ conversation: id, message: `Conversation ${id} is damaged.` });
      continue;
    }
    yield record;
    // Read a second time, since kept audio may be too large to hold.
    for (const { kind, position } of record.parts) {
      yield (await tables.parts.select({ conversation: id, kind, position }, ['data']))[0].data;
    }
  }
}

function entryOf(recording: Recording): SpeakerRecord['recordings'][number] {
  const { id, label, speechSeconds, addedAt, exponent, pcm } = recording;
  return { id, label, speechSeconds, addedAt, exponent, bytes: pcm.length };
}

interface Person {
  readonly id: number;
  readonly speaker: string;
  readonly fingerprint: string;
}

/** Row by row, so that one name that cannot be read hides no other. */
async function readableSpeakers(tables: Tables, report: Report): Promise<Person[]> {
  const people: Person[] = [];
  for (const { id } of await tables.speakers.select({}, ['id'])) {
    const person = await unlessDamaged(async () => {
      const [row] = await tables.speakers.select({ id }, ['id', 'speaker']);
      const totals = await unlessDamaged(() => tables.speakers.select({ id }, ['fingerprint']));
      const fingerprint = totals?.[0].fingerprint ?? '';
      return row && exactName(row.speaker) === row.speaker ? { ...row, fingerprint } : undefined;
    });
    if (person) people.push(person);
    else report({ message: 'The name of one person is damaged.' });
  }
  return people.sort((a, b) => byCodeUnits(a.speaker, b.speaker));
}

async function soundRecordings(
  tables: Tables,
  { id: speakerId, speaker, fingerprint }: Person,
  report: Report,
): Promise<Recording[]> {
  const rows = await unlessDamaged(() => tables.recordings.select({ speakerId }, ['id']));
  const ids = (rows ?? []).map(({ id }) => id).sort(byCodeUnits);
  if (!ids.every(isId) || fingerprintOf(ids) !== fingerprint) {
    report({ speaker, message: `The list of recordings of "${speaker}" is damaged.` });
  }
  const sound: Recording[] = [];
  for (const id of ids.filter(isId)) {
    const found = await unlessDamaged(() => tables.recordings.select({ speakerId, id }, RECORDING));
    const recording = found?.at(0);
    if (recording && isRecordingEntry(entryOf(recording)) && id === (await digest(recording.pcm))) {
      sound.push(recording);
    } else {
      const label = recording?.label ? ` (${recording.label})` : '';
      const message = `Recording ${id}${label} of "${speaker}" is damaged.`;
      report({ speaker, recording: id, message });
    }
  }
  return sound;
}

/** Oldest first, so that an import into an earlier copy meets the voices that it knows first. */
async function conversationIds(tables: Tables, report: Report): Promise<string[]> {
  const rows = await unlessDamaged(() => tables.conversations.select({}, ['id']));
  if (!rows) report({ message: 'The list of conversations is damaged.' });
  const parts = await unlessDamaged(() =>
    tables.parts.select({ kind: 'waveform' }, ['conversation', 'version']),
  );
  const analyzedAt = new Map(parts?.map(({ conversation, version }) => [conversation, version]));
  const ageOf = (id: string): number => analyzedAt.get(id) ?? Number.MAX_SAFE_INTEGER;
  return (rows ?? []).map(({ id }) => id).sort((a, b) => ageOf(a) - ageOf(b) || byCodeUnits(a, b));
}

async function conversationRecord(
  tables: Tables,
  conversation: string,
  names: ReadonlyMap<number | null, string>,
): Promise<ConversationRecord | undefined> {
  const [row] = await tables.conversations.select({ id: conversation });
  if (!row) return undefined;
  const { id, hash, pathKey, state, details } = row;
  const appearances = (await tables.appearances.select({ conversation })).map((appearance) => {
    const { cluster, voice, speakerId, recording, erased, seconds, spans, refused } = appearance;
    return {
      ...{ cluster, voice, speaker: names.get(speakerId) ?? null, recording, erased, seconds },
      spans: parseColumn(spans),
      refused: parseColumn<number[]>(refused).flatMap((other) => names.get(other) ?? []),
    };
  });
  const parts = [];
  for (const key of await tables.parts.select({ conversation }, ['kind', 'position'])) {
    const [part] = await tables.parts.select({ conversation, ...key }, ['digest', 'data']);
    if (!part || part.digest !== (await digest(part.data))) throw storeDamaged();
    parts.push({ ...key, digest: part.digest, bytes: part.data.length });
  }
  const record = {
    conversation: { id, hash, pathKey, state, details: parseColumn(details) },
    appearances,
    parts,
  };
  return isConversationRecord(record) ? record : undefined;
}

async function unlessDamaged<T>(read: () => Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    const { code } = describeError(error);
    if (code === 'store-damaged' || code === 'invalid-name') return undefined;
    throw error;
  }
}
