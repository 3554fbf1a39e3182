// The rules for people and their recordings. Each function runs inside a transaction.
import { WhospokeError } from '../core/errors.js';
import { eraseAppearances, moveAppearances } from './conversations.js';
import { recordingNotFound, speakerIsFull, speakerNotFound } from './faults.js';
import { LIMITS } from './limits.js';
import { exactName, findByName, nameKey, speakerName } from './names.js';
import { fingerprintOf, secondsOfPcm } from './speech.js';
import {
  EVERYONE,
  advance,
  stampAfter,
  type Recording,
  type SpeakerRow,
  type Tables,
} from './tables.js';

/** Whom an enrolment is for. With an id it follows that person, whatever becomes of the name. */
export interface Enrollee {
  readonly speaker: string;
  /** Absent if nobody had the name when the enrolment began. */
  readonly id?: number;
}

export const RECORDING_INFO = ['id', 'label', 'speechSeconds', 'addedAt'] as const;
export const RECORDING = [...RECORDING_INFO, 'exponent', 'pcm'] as const;

export function fitsOnePerson(recordings: number, bytes: number): boolean {
  return (
    recordings <= LIMITS.recordingsPerSpeaker &&
    secondsOfPcm(bytes) <= LIMITS.speechSecondsPerSpeaker
  );
}

export async function findSpeaker(
  tables: Tables,
  who: string | Enrollee,
): Promise<SpeakerRow | undefined> {
  const { speaker, id }: Enrollee = typeof who === 'string' ? { speaker: who } : who;
  if (id !== undefined) return (await tables.speakers.select({ id })).at(0);
  // In a store of format 1, a name is its own key.
  const key = [nameKey(exactName(speaker)), exactName(speaker)];
  const rows = await tables.speakers.select({ key });
  return findByName(rows, speaker);
}

export async function requireSpeaker(tables: Tables, name: string): Promise<SpeakerRow> {
  const row = await findSpeaker(tables, name);
  if (!row) throw speakerNotFound(speakerName(name));
  return row;
}

/** The person whom an enrolment is for, made if they are new. */
export async function enrolleeRow(tables: Tables, who: string | Enrollee): Promise<SpeakerRow> {
  const row = await findSpeaker(tables, who);
  if (row) return row;
  const { speaker, id }: Enrollee = typeof who === 'string' ? { speaker: who } : who;
  if (id === undefined) return createSpeaker(tables, speakerName(speaker));
  throw enrolleeGone(speaker);
}

export const enrolleeGone = (speaker: string): WhospokeError =>
  new WhospokeError(
    'speaker-not-found',
    `"${speaker}" was removed while this enrolment was under way, so nothing was stored.`,
  );

/** The same transaction must give the person a recording. */
export async function createSpeaker(tables: Tables, speaker: string): Promise<SpeakerRow> {
  const id = await advance(tables, 'last speaker');
  const totals = { fingerprint: '', recordings: 0, speechSeconds: 0 };
  const row = { id, speaker, key: nameKey(speaker), ...totals };
  await tables.speakers.put(row);
  return row;
}

/** Adds the recordings that the person does not have yet, and returns those. */
export async function addRecordings(
  tables: Tables,
  { id: speakerId, speaker }: SpeakerRow,
  recordings: readonly Recording[],
): Promise<Recording[]> {
  const kept = await tables.recordings.select({ speakerId }, ['id', 'bytes']);
  const ids = new Set(kept.map(({ id }) => id));
  const added = recordings.filter(({ id }) => !ids.has(id) && ids.add(id));
  if (added.length === 0) return added;

  const sizes = [...kept.map(({ bytes }) => bytes), ...added.map(({ pcm }) => pcm.length)];
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  if (!fitsOnePerson(sizes.length, bytes)) throw speakerIsFull(speaker);

  for (const recording of added) {
    await tables.recordings.put({ ...recording, speakerId, bytes: recording.pcm.length });
  }
  await settle(tables, speakerId);
  return added;
}

/** Erases one recording, or without an id the whole person. */
export async function removeRecordings(
  tables: Tables,
  { id: speakerId, speaker, recordings }: SpeakerRow,
  id?: string,
): Promise<void> {
  if (id !== undefined) {
    const kept = await tables.recordings.select({ speakerId }, ['id']);
    if (!kept.some((row) => row.id === id)) throw recordingNotFound(speaker);
  }
  if (id === undefined || recordings === 1) await eraseAppearances(tables, speakerId);
  await tables.recordings.delete(id === undefined ? { speakerId } : { speakerId, id });
  tables.erased ??= 'data';
  await settle(tables, speakerId);
}

export async function renameSpeaker(tables: Tables, name: string, typed: string): Promise<void> {
  const speaker = speakerName(typed);
  const { id, speaker: oldName } = await requireSpeaker(tables, name);
  if (speaker === oldName) return;
  const key = nameKey(speaker);
  if ((await tables.speakers.select({ key }, ['id'])).some((other) => other.id !== id)) {
    throw new WhospokeError('speaker-exists', `Someone named "${speaker}" is already enrolled.`);
  }
  await tables.speakers.update({ id }, { speaker, key });
  tables.erased = 'names';
  tables.revision = stampAfter(tables.revision);
}

/** Gives one person's recordings and conversations to another, and erases the first's name. */
export async function mergeSpeakers(tables: Tables, name: string, into: string): Promise<void> {
  const [from, to] = [await requireSpeaker(tables, name), await requireSpeaker(tables, into)];
  if (from.id === to.id) {
    throw new WhospokeError(
      'invalid-argument',
      `"${to.speaker}" cannot be merged with themselves.`,
    );
  }
  await addRecordings(tables, to, await tables.recordings.select({ speakerId: from.id }));
  await moveAppearances(tables, from.id, to.id);
  await removeRecordings(tables, from);
}

/** Brings all that derives from a person's recordings in line with them. */
async function settle(tables: Tables, id: number): Promise<void> {
  const [{ fingerprint }] = await tables.speakers.select({ id }, ['fingerprint']);
  await tables.models.delete({ source: [fingerprint, EVERYONE] });
  tables.revision = stampAfter(tables.revision);

  const rows = await tables.recordings.select({ speakerId: id }, ['id', 'speechSeconds']);
  if (rows.length === 0) {
    tables.erased = 'names';
    return tables.speakers.delete({ id });
  }
  const seconds = rows.reduce((sum, row) => sum + row.speechSeconds, 0);
  await tables.speakers.update(
    { id },
    {
      fingerprint: fingerprintOf(rows.map((row) => row.id)),
      recordings: rows.length,
      speechSeconds: Math.round(seconds * 100) / 100,
    },
  );
}
