// A saved conversation as users see it, and how it is read from the store's rows.
import type { AudioSource, ReadOptions } from '@whospoke/dsp';
import { WhospokeError, type ErrorInfo } from '../core/errors.js';
import { groupBy } from '../core/group-by.js';
import { rounded, timelineOf, type Span, type Timeline } from '../core/timeline.js';
import { parseColumn, readValue } from '../store/conversations.js';
import { byCodeUnits } from '../store/names.js';
import { digest, isId } from '../store/speech.js';
import type { AppearanceRow, ConversationRow, Filter, Tables } from '../store/tables.js';

/** How a conversation is read and diarized. It is saved, and holds for every later reading. */
export interface AnalysisOptions extends Pick<
  ReadOptions,
  'channel' | 'allowDamaged' | 'maxSeconds'
> {
  /** How many people speak, where that is known. */
  readonly count?: number;
  readonly minSpeakers?: number;
  readonly maxSpeakers?: number;
}

/** One voice in one conversation. */
export interface Appearance {
  /** Such as `voice-12`. It holds from one conversation to the next. */
  readonly voice: string;
  /** The enrolled person whose voice it is, if that is known. */
  readonly speaker: string | null;
  readonly seconds: number;
  /** A place to hear it. */
  readonly listen: Span;
}

export interface Conversation {
  /** Never changes, not even through an export. */
  readonly id: string;
  readonly title: string;
  /** Where the audio was last seen. Null for bytes, and once other audio has taken its place. */
  readonly file: string | null;
  /** ISO 8601. */
  readonly addedAt: string;
  /** While `pending` and after `failed`, any earlier analysis stays as it was. */
  readonly state: 'recording' | 'pending' | 'ready' | 'failed';
  readonly error?: ErrorInfo;
  /** While `pending`: tells this request for an analysis from every other, so it can name a job. */
  readonly request?: number;
  /** Of the analysis that stands, if it had any. */
  readonly warnings?: readonly { readonly code: 'skipped-track'; readonly message: string }[];
  /** Changes whenever the turns or voices do. Pass it with a correction. */
  readonly version: number;
  /** Of the analysis that is pending, or else of the one that stands. */
  readonly options: AnalysisOptions;
  /** Null until it has been analysed. */
  readonly duration: number | null;
  readonly method: string | null;
  /** Null unless the audio is kept. `type` is the media type that it was given with. */
  readonly audio: { readonly bytes: number; readonly type?: string } | null;
  /** Most talk first. */
  readonly voices: readonly Appearance[];
}

export interface ConversationDetails extends Conversation {
  /** A turn's `speaker` is a name, or else its voice's id. Null until it has been analysed. */
  readonly timeline: Timeline | null;
}

/** What a row's `details` hold. */
export type Details = Omit<Conversation, 'id' | 'state' | 'version' | 'voices'> & {
  /** While another analysis is pending, the options of the one that stands. */
  readonly standing?: AnalysisOptions;
  readonly recorded?: Recorded;
};

export type PcmFormat = Omit<Extract<AudioSource, { pcm: unknown }>, 'pcm'>;

/** How far a conversation that is `recording` has come. */
export interface Recorded {
  readonly format: Required<PcmFormat>;
  /** With the room for a header. */
  readonly bytes: number;
  /** The number of parts that wait to make up a piece. */
  readonly tails: number;
  /** In milliseconds since 1970. */
  readonly appendedAt: number;
}

export type Saved = Omit<ConversationRow, 'details' | 'state'> &
  Pick<Conversation, 'state'> & { readonly details: Details };

export interface SavedTurn extends Span {
  readonly cluster: number;
  readonly confidence: number;
}

export const voiceLabel = (voice: number): string => `voice-${voice}`;

export function voiceNumber(label: string): number {
  const digits = /^(?:voice-)?(\d{1,9})$/i.exec(label.trim())?.[1];
  if (digits === undefined) throw voiceNotFound(label);
  return Number(digits);
}

export const voiceNotFound = (label: string): WhospokeError =>
  new WhospokeError('voice-not-found', `There is no saved voice "${label}".`);

export const conversationNotFound = (what: string): WhospokeError =>
  new WhospokeError('conversation-not-found', `No conversation is saved for ${what}.`);

export async function pathKeyOf(file: string | null): Promise<string> {
  return file === null ? '' : digest(new TextEncoder().encode(file));
}

export async function selectSaved(
  tables: Tables,
  filter: Filter<ConversationRow> = {},
): Promise<Saved[]> {
  const rows = await tables.conversations.select(filter);
  return rows.map((row) => ({ ...row, details: parseColumn(row.details) }) as Saved);
}

/** With a `version`, refuses a conversation that has changed since. */
export async function requireSaved(tables: Tables, id: string, version?: number): Promise<Saved> {
  const [saved] = isId(id) ? await selectSaved(tables, { id }) : [];
  if (!saved) throw conversationNotFound(id);
  if (version !== undefined && version !== saved.version) throw staleVersion();
  return saved;
}

export const staleVersion = (): WhospokeError =>
  new WhospokeError('stale-version', 'The conversation has changed meanwhile. Look at it again.');

export async function putSaved(tables: Tables, saved: Omit<Saved, 'pathKey'>): Promise<void> {
  const pathKey = await pathKeyOf(saved.details.file);
  await tables.conversations.put({ ...saved, pathKey, details: JSON.stringify(saved.details) });
}

export async function turnsOf(tables: Tables, id: string): Promise<SavedTurn[]> {
  return (await readValue<SavedTurn[]>(tables, id, 'turns')) ?? [];
}

/** From rows to what users see, with each speaker's name as it is now. */
export async function appearanceReader(
  tables: Tables,
  rows: readonly AppearanceRow[],
): Promise<(row: AppearanceRow) => Appearance> {
  const id = rows.flatMap(({ speakerId }) => speakerId ?? []);
  const people = await tables.speakers.select({ id }, ['id', 'speaker']);
  const names = new Map<number | null, string>(people.map(({ id, speaker }) => [id, speaker]));
  return ({ voice, speakerId, seconds, spans }) => ({
    voice: voiceLabel(voice),
    speaker: names.get(speakerId) ?? null,
    seconds: rounded(seconds),
    listen: parseColumn<Span[]>(spans)[0],
  });
}

/** Newest first. */
export async function conversationsOf(
  tables: Tables,
  saved: readonly Saved[],
): Promise<Conversation[]> {
  const rows = await tables.appearances.select({ conversation: saved.map(({ id }) => id) });
  const appearanceOf = await appearanceReader(tables, rows);
  rows.sort((a, b) => b.seconds - a.seconds || a.cluster - b.cluster);
  const byConversation = groupBy(rows, ({ conversation }) => conversation);
  return saved
    .map(({ id, state, version, details }) => {
      const { title, file, addedAt, error, warnings, options, duration, method, audio } = details;
      const voices = (byConversation.get(id) ?? []).map(appearanceOf);
      const outcome = {
        state,
        ...(state === 'pending' && { request: details.request }),
        ...(error && { error }),
        ...(warnings?.length && { warnings }),
        version,
      };
      return { id, title, file, addedAt, ...outcome, options, duration, method, audio, voices };
    })
    .sort((a, b) => byCodeUnits(b.addedAt + b.id, a.addedAt + a.id));
}

export async function conversationOf(tables: Tables, id: string): Promise<Conversation> {
  return (await conversationsOf(tables, [await requireSaved(tables, id)]))[0];
}

export async function detailsOf(tables: Tables, id: string): Promise<ConversationDetails> {
  const conversation = await conversationOf(tables, id);
  const { duration, method, voices } = conversation;
  if (duration === null) return { ...conversation, timeline: null };
  const rows = await tables.appearances.select({ conversation: id }, ['cluster', 'voice']);
  const labels = new Map(rows.map(({ cluster, voice }) => [cluster, voiceLabel(voice)]));
  const names = new Map(voices.map(({ voice, speaker }) => [voice, speaker]));
  const turns = (await turnsOf(tables, id)).map(({ start, end, cluster, confidence }) => {
    const voice = labels.get(cluster)!;
    return { start, end, speaker: names.get(voice) ?? voice, voice, confidence };
  });
  return { ...conversation, timeline: timelineOf(turns, duration, method ?? undefined) };
}
