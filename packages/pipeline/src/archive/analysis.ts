// From audio to turns and embeddings, and from those to a conversation's voices.
import type { AudioSource, ReadOptions } from '@whospoke/dsp';
import { Waveform, type Envelope } from '../charts/waveform.js';
import { groupBy } from '../core/group-by.js';
import { Intervals } from '../core/intervals.js';
import type { Span, Timeline } from '../core/timeline.js';
import type { Embedding } from '../methods/method.js';
import {
  deleteParts,
  embeddingsKind,
  isEmbeddings,
  newVoice,
  offerName,
  parseColumn,
  putValue,
  readValue,
} from '../store/conversations.js';
import type { Tables } from '../store/tables.js';
import {
  turnsOf,
  type AnalysisOptions,
  type Conversation,
  type SavedTurn,
} from './conversation.js';
import { savedEmbedding, type SavedEmbedding } from './embeddings.js';
import { UNLINKED, type Linker } from './linking.js';
import { putTurns, type Identity } from './turns.js';

export type Control = Pick<ReadOptions, 'signal' | 'onProgress'>;

/** Diarizes without naming anyone. */
export type Diarize = (
  source: AudioSource,
  options: AnalysisOptions & ReadOptions & { onSamples?(samples: Float32Array): void },
) => Promise<{
  readonly timeline: Timeline;
  /** In order of first appearance. */
  readonly voices: readonly { readonly voice: string; readonly embedding?: Embedding }[];
}>;

export interface Diarization {
  readonly turns: readonly SavedTurn[];
  readonly duration: number;
  readonly method: string | null;
  readonly waveform: Envelope;
  readonly warnings: Conversation['warnings'];
  readonly embeddings: readonly (readonly [number, Embedding | undefined])[];
}

export async function analyze(
  source: AudioSource,
  diarize: Diarize,
  options: AnalysisOptions & ReadOptions,
): Promise<Diarization> {
  const waveform = new Waveform();
  const onSamples = (samples: Float32Array): void => waveform.push(samples);
  const messages = new Set<string>();
  const onSkippedTrack = (track: number, reason: string): void =>
    void messages.add(`Audio track ${track} was left out. ${reason}`);
  const { timeline, voices } = await diarize(source, { ...options, onSamples, onSkippedTrack });
  const clusters = new Map(voices.map(({ voice }, cluster) => [voice, cluster]));
  return {
    turns: timeline.turns.map(({ start, end, voice, confidence }) => {
      return { start, end, cluster: clusters.get(voice)!, confidence };
    }),
    duration: timeline.duration,
    method: timeline.method ?? null,
    waveform: waveform.envelope(),
    warnings: [...messages].map((message) => ({ code: 'skipped-track', message })),
    embeddings: voices.map(({ embedding }, cluster) => [cluster, embedding]),
  };
}

/** Replaces all of a conversation's turns and voices. Those it had are voices to link to. */
export async function saveDiarization(
  tables: Tables,
  conversation: string,
  { turns, waveform, ...diarization }: Diarization,
  { linker, model, areDistinct }: { linker: Linker; model: string; areDistinct: boolean },
): Promise<void> {
  const erased = await carryErasure(tables, conversation, turns);
  const embeddings = diarization.embeddings.filter(([cluster]) => !erased.has(cluster));
  const heard = new Map(embeddings.filter((pair): pair is [number, Embedding] => !!pair[1]));
  const links = await linker.link(heard, turns, areDistinct);
  const earlier = await tables.appearances.select({ conversation }, ['voice', 'recording']);

  // Of clusters that turn out to be one voice, the one with the most speech stands for all.
  const clusters = [...new Set(turns.map(({ cluster }) => cluster))];
  const hostOf = (cluster: number): number =>
    clusters
      .filter((other) => links.get(other)?.voice === (links.get(cluster)?.voice ?? NaN))
      .reduce((a, b) => (heard.get(b)!.seconds >= heard.get(a)!.seconds ? b : a), cluster);
  const hosts = new Map(clusters.map((cluster) => [cluster, hostOf(cluster)]));

  const identities: Identity[] = [];
  for (const cluster of new Set(hosts.values())) {
    const { voice = await newVoice(tables), speakerId, refused } = links.get(cluster) ?? UNLINKED;
    if (speakerId !== null) await offerName(tables, voice, speakerId);
    const recording = earlier.find((row) => row.voice === voice)?.recording ?? null;
    identities.push({
      cluster,
      voice,
      speakerId,
      refused,
      recording,
      erased: +erased.has(cluster),
    });
  }

  if (earlier.length > 0) {
    const parts = await tables.parts.select({ conversation }, ['kind']);
    await deleteParts(tables, {
      conversation,
      kind: parts.map(({ kind }) => kind).filter(isEmbeddings),
    });
    await tables.appearances.delete({ conversation });
  }
  const joined = turns.map((turn) => ({ ...turn, cluster: hosts.get(turn.cluster)! }));
  await putTurns(tables, conversation, joined, identities);
  await putValue(tables, conversation, 'waveform', waveform);
  const saved = embeddings
    .filter(([cluster]) => hosts.get(cluster) === cluster)
    .map(([cluster, embedding]) => savedEmbedding(cluster, embedding));
  await putValue(tables, conversation, embeddingsKind(model), saved);
}

/**
 * Returns the new clusters that are mostly the speech of someone who was erased. The times of the
 * rest of that speech are kept, since a later analysis may make a voice of it again.
 */
async function carryErasure(
  tables: Tables,
  conversation: string,
  turns: readonly SavedTurn[],
): Promise<Set<number>> {
  const rows = await tables.appearances.select({ conversation, erased: 1 }, ['cluster']);
  const hidden = (await readValue<Span[]>(tables, conversation, 'erased')) ?? [];
  if (rows.length + hidden.length === 0) return new Set();
  const marked = (await turnsOf(tables, conversation)).filter((turn) =>
    rows.some(({ cluster }) => cluster === turn.cluster),
  );
  const erasedSpeech = Intervals.of([...hidden, ...marked]);
  const clusters = [...groupBy(turns, ({ cluster }) => cluster)].filter(([, own]) => {
    const speech = Intervals.of(own);
    return speech.intersection(erasedSpeech).duration > speech.duration / 2;
  });
  const rest = erasedSpeech.difference(Intervals.of(clusters.flatMap(([, own]) => own)));
  await putValue(tables, conversation, 'erased', rest.spans);
  return new Set(clusters.map(([cluster]) => cluster));
}

/** The spans of the clusters that a model has yet to embed, or undefined if it has seen all. */
export async function lackingSpans(
  tables: Tables,
  conversation: string,
  model: string,
): Promise<Map<number, Span[]> | undefined> {
  const saved = await readValue<SavedEmbedding[]>(tables, conversation, embeddingsKind(model));
  const rows = await tables.appearances.select({ conversation, erased: 0 }, ['cluster', 'spans']);
  const lacking = rows.filter((row) => !saved?.some(({ cluster }) => cluster === row.cluster));
  if (saved && lacking.length === 0) return undefined;
  return new Map(lacking.map(({ cluster, spans }) => [cluster, parseColumn(spans)]));
}

/** Adds what a conversation still lacks of these embeddings. Its turns and voices stay as they are. */
export async function saveEmbeddings(
  tables: Tables,
  conversation: string,
  embeddings: Diarization['embeddings'],
  { linker, model }: { linker: Linker; model: string },
): Promise<void> {
  const lacking = await lackingSpans(tables, conversation, model);
  if (!lacking) return;
  const kind = embeddingsKind(model);
  const saved = (await readValue<SavedEmbedding[]>(tables, conversation, kind)) ?? [];
  for (const [cluster, embedding] of embeddings.filter(([cluster]) => lacking.has(cluster))) {
    saved.push(savedEmbedding(cluster, embedding));
    const speaker = embedding && (await linker.speakerOf(embedding));
    const [{ voice }] = await tables.appearances.select({ conversation, cluster }, ['voice']);
    if (speaker) await offerName(tables, voice, speaker.id);
  }
  await putValue(tables, conversation, kind, saved);
}
