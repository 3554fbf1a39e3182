// What an export's headers hold. An export checks by these rules too, so that it can be imported.
import { LIMITS } from './limits.js';
import { fitsOnePerson } from './speakers.js';
import { isId, secondsOfPcm } from './speech.js';
import type { Span } from '../core/timeline.js';
import type { AppearanceRow, ConversationRow, RecordingRow } from './tables.js';

/** Spans the range of a 32-bit float. */
const MAX_EXPONENT = 150;

export interface SpeakerRecord {
  readonly speaker: string;
  readonly recordings: readonly Omit<RecordingRow, 'speakerId' | 'pcm'>[];
}

/** People go by name, since their ids belong to one store. */
export interface ConversationRecord {
  readonly conversation: Omit<ConversationRow, 'version' | 'details'> & { details: object };
  readonly appearances: readonly (Pick<
    AppearanceRow,
    'cluster' | 'voice' | 'recording' | 'erased' | 'seconds'
  > & { speaker: string | null; spans: Span[]; refused: string[] })[];
  readonly parts: readonly { kind: string; position: number; digest: string; bytes: number }[];
}

type Check = (value: unknown) => boolean;

const text: Check = (value) => typeof value === 'string';
const word: Check = (value) => typeof value === 'string' && /^[^\0]{0,500}$/.test(value);
const id: Check = (value) => typeof value === 'string' && isId(value);
const date: Check = (value) => typeof value === 'string' && new Date(value).toJSON() === value;
const seconds: Check = (value) => typeof value === 'number' && value >= 0;
const whole =
  (least: number, most: number): Check =>
  (value) =>
    Number.isInteger(value) && Number(value) >= least && Number(value) <= most;
const index = whole(0, 2 ** 30);
const orNull =
  (check: Check): Check =>
  (value) =>
    value === null || check(value);
const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value) && value.every(check);
const shaped =
  (fields: Record<string, Check>): Check =>
  (value) =>
    Object.entries(fields).every(([name, check]) => check(Object(value)[name]));

const recordingShape = shaped({
  id,
  label: orNull(text),
  addedAt: date,
  exponent: whole(-MAX_EXPONENT, MAX_EXPONENT),
  bytes: index,
  speechSeconds: seconds,
});

export function isRecordingEntry(value: unknown): boolean {
  const { bytes, speechSeconds } = Object(value);
  return (
    recordingShape(value) &&
    bytes % 2 === 0 &&
    speechSeconds > 0 &&
    speechSeconds <= secondsOfPcm(bytes)
  );
}

export function isSpeakerRecord(value: unknown): value is SpeakerRecord {
  if (!shaped({ speaker: text, recordings: listOf(isRecordingEntry) })(value)) return false;
  const { recordings } = value as SpeakerRecord;
  const total = recordings.reduce((sum, { bytes }) => sum + bytes, 0);
  return fitsOnePerson(recordings.length, total);
}

export const isConversationRecord = shaped({
  conversation: shaped({
    id,
    hash: word,
    pathKey: word,
    state: word,
    details: shaped({ title: text, addedAt: date }),
  }),
  appearances: listOf(
    shaped({
      cluster: index,
      voice: index,
      speaker: orNull(word),
      recording: orNull(id),
      erased: whole(0, 1),
      seconds,
      spans: listOf(shaped({ start: seconds, end: seconds })),
      refused: listOf(word),
    }),
  ),
  parts: listOf(
    shaped({ kind: word, position: index, digest: id, bytes: whole(0, LIMITS.partBytes) }),
  ),
}) as (value: unknown) => value is ConversationRecord;
