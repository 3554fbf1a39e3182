// What users can put right. Each function runs in a transaction.
import { WhospokeError } from '../core/errors.js';
import { groupBy } from '../core/group-by.js';
import { turnId } from '../core/timeline.js';
import { newVoice, refusedBy, touch } from '../store/conversations.js';
import { removeRecordings, requireSpeaker } from '../store/speakers.js';
import type { AppearanceRow, Filter, Tables } from '../store/tables.js';
import { turnsOf, voiceLabel, voiceNotFound, voiceNumber } from './conversation.js';
import { UNLINKED } from './linking.js';
import { putTurns, type Identity } from './turns.js';

/** A voice of the conversation, an enrolled speaker, or with null a voice not yet heard. */
export type TurnOwner = { readonly voice: string } | { readonly speaker: string } | null;

export async function requireAppearances(
  tables: Tables,
  voice: string,
  filter: Filter<AppearanceRow> = {},
): Promise<AppearanceRow[]> {
  const rows = await tables.appearances.select({ ...filter, voice: voiceNumber(voice) });
  if (rows.length === 0) throw voiceNotFound(voice);
  return rows;
}

export async function assignTurn(
  tables: Tables,
  conversation: string,
  id: string,
  to: TurnOwner,
): Promise<void> {
  const identities: Identity[] = await tables.appearances.select({ conversation });
  const labels = new Map(identities.map(({ cluster, voice }) => [cluster, voiceLabel(voice)]));
  const turns = await turnsOf(tables, conversation);
  const place = turns.findIndex(({ cluster, start }) => turnId(labels.get(cluster)!, start) === id);
  if (place < 0) {
    throw new WhospokeError('invalid-argument', `The conversation has no turn "${id}".`);
  }
  const speakerId = to && 'speaker' in to ? (await requireSpeaker(tables, to.speaker)).id : null;
  let owner =
    to && 'voice' in to
      ? (await requireAppearances(tables, to.voice, { conversation }))[0]
      : identities.find((identity) => speakerId !== null && identity.speakerId === speakerId);
  if (!owner) {
    const [known] =
      speakerId === null ? [] : await tables.appearances.select({ speakerId }, ['voice']);
    const cluster = 1 + Math.max(...labels.keys());
    const voice = known?.voice ?? (await newVoice(tables));
    // Until the user says whose it is, an erased person's turn may still be theirs.
    const source = identities.find((identity) => identity.cluster === turns[place].cluster)!;
    const erased = speakerId === null ? source.erased : 0;
    owner = { ...UNLINKED, cluster, voice, speakerId, recording: null, erased };
    identities.push(owner);
  }
  const corrected = { ...turns[place], cluster: owner.cluster, confidence: 1 };
  await putTurns(tables, conversation, turns.with(place, corrected), identities);
}

/** Gives a voice's turns to another, in the conversations that the filter allows. */
export async function joinVoices(
  tables: Tables,
  voice: string,
  into: string,
  filter: Filter<AppearanceRow> = {},
): Promise<void> {
  const [moved, kept] = [
    await requireAppearances(tables, voice, filter),
    await requireAppearances(tables, into),
  ];
  const [from, to] = [moved[0], kept[0]];
  if (from.voice === to.voice) {
    throw new WhospokeError('invalid-argument', `${voice} cannot be joined with itself.`);
  }
  const speakerId = to.speakerId ?? from.speakerId;
  const hosts = new Map(kept.map((row) => [row.conversation, row]));
  for (const { conversation, cluster, recording } of moved) {
    const host = hosts.get(conversation);
    if (!host) {
      await tables.appearances.update(
        { conversation, cluster },
        { voice: to.voice, refused: to.refused },
      );
      continue;
    }
    const turns = (await turnsOf(tables, conversation)).map((turn) =>
      turn.cluster === cluster ? { ...turn, cluster: host.cluster } : turn,
    );
    await tables.appearances.update(
      { conversation, voice: to.voice },
      { recording: host.recording ?? recording },
    );
    await putTurns(tables, conversation, turns, await tables.appearances.select({ conversation }));
  }
  await tables.appearances.update({ voice: to.voice }, { speakerId });
  await touch(tables, [...moved, ...(speakerId === to.speakerId ? [] : kept)]);
}

/** Makes a voice in one conversation a voice of its own, with no name. Returns its id. */
export async function splitVoice(
  tables: Tables,
  voice: string,
  conversation: string,
): Promise<string> {
  const rows = await requireAppearances(tables, voice, { conversation });
  const number = await newVoice(tables);
  await takeName(tables, rows);
  await tables.appearances.update({ conversation, cluster: rows[0].cluster }, { voice: number });
  await touch(tables, rows);
  return voiceLabel(number);
}

/** Takes a name off for good, along with the speech that naming these appearances enrolled. */
export async function takeName(tables: Tables, rows: readonly AppearanceRow[]): Promise<void> {
  for (const [speakerId, own] of groupBy(rows, (row) => row.speakerId)) {
    if (speakerId === null) continue;
    for (const row of own) {
      const { conversation, cluster } = row;
      const refused = JSON.stringify([...refusedBy(row), speakerId]);
      await tables.appearances.update(
        { conversation, cluster },
        { speakerId: null, recording: null, refused },
      );
    }
    await touch(tables, own);
    const id = own.flatMap(({ recording }) => recording ?? []);
    for (const recording of await tables.recordings.select({ speakerId, id }, ['id'])) {
      const [speaker] = await tables.speakers.select({ id: speakerId });
      // Nobody asked for an erasure, so voices that got the name from this speech stay searchable.
      if (speaker.recordings === 1) await releaseVoices(tables, speakerId);
      await removeRecordings(tables, speaker, recording.id);
    }
  }
}

async function releaseVoices(tables: Tables, speakerId: number): Promise<void> {
  await touch(tables, await tables.appearances.select({ speakerId }, ['conversation']));
  await tables.appearances.update({ speakerId }, { speakerId: null, recording: null });
}
