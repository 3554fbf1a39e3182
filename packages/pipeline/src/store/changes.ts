import { WhospokeError } from '../core/errors.js';
import { recordingNotFound, speakerIsFull, speakerNotFound } from './faults.js';
import { LIMITS } from './limits.js';
import { fingerprintOf, secondsOfPcm } from './speech.js';
import { EVERYONE, type Recording, type SpeakerRow, type Tables } from './tables.js';

export function fitsOnePerson(recordings: number, bytes: number): boolean {
  return (
    recordings <= LIMITS.recordingsPerSpeaker &&
    secondsOfPcm(bytes) <= LIMITS.speechSecondsPerSpeaker
  );
}

export async function findSpeaker(tables: Tables, name: string): Promise<SpeakerRow> {
  const [row] = await tables.speakers(name);
  if (!row) throw speakerNotFound(name);
  return row;
}

/** Adds the recordings that the person does not have yet, and returns those. */
export async function addRecordings(
  tables: Tables,
  name: string,
  recordings: readonly Recording[],
): Promise<Recording[]> {
  const kept = await tables.recordings(name);
  const ids = new Set(kept.map(({ id }) => id));
  const added = recordings.filter(({ id }) => !ids.has(id) && ids.add(id));
  if (added.length === 0) return added;

  const sizes = [...kept.map(({ bytes }) => bytes), ...added.map(({ pcm }) => pcm.length)];
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  if (!fitsOnePerson(sizes.length, bytes)) throw speakerIsFull(name);

  if (kept.length === 0) {
    await tables.putSpeaker({ speaker: name, fingerprint: '', recordings: 0, speechSeconds: 0 });
  }
  for (const recording of added) await tables.insertRecording(name, recording);
  await settle(tables, name);
  return added;
}

/** Removes one recording, or without an id all of them. */
export async function removeRecordings(tables: Tables, name: string, id?: string): Promise<void> {
  await findSpeaker(tables, name);
  if (id !== undefined && !(await tables.recordings(name)).some((row) => row.id === id)) {
    throw recordingNotFound(name);
  }
  await tables.deleteRecordings(name, id);
  await settle(tables, name);
}

export async function renameSpeaker(tables: Tables, name: string, newName: string): Promise<void> {
  await findSpeaker(tables, name);
  if (newName === name) return;
  if ((await tables.speakers(newName)).length > 0) {
    throw new WhospokeError('speaker-exists', `Someone named "${newName}" is already enrolled.`);
  }
  await tables.renameSpeaker(name, newName);
  await tables.advanceRevision();
}

/** Brings all that derives from a person's recordings in line with them. */
async function settle(tables: Tables, name: string): Promise<void> {
  const { fingerprint } = await findSpeaker(tables, name);
  await tables.deleteModels([fingerprint, EVERYONE]);
  await tables.advanceRevision();

  const rows = await tables.recordings(name);
  if (rows.length === 0) return tables.deleteSpeaker(name);
  const seconds = rows.reduce((sum, row) => sum + row.speechSeconds, 0);
  await tables.putSpeaker({
    speaker: name,
    fingerprint: fingerprintOf(rows.map(({ id }) => id)),
    recordings: rows.length,
    speechSeconds: Math.round(seconds * 100) / 100,
  });
}
