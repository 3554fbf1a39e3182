// NIST's annotation formats: RTTM for turns, and UEM for the stretches that are scored.
import { WhospokeError } from '../core/errors.js';
import { groupBy } from '../core/group-by.js';
import { UNKNOWN_LABEL, type LabeledTurn, type Span, type Turn } from '../core/timeline.js';
import { linesOf, listError, type Line } from '../text/lines.js';

/** The longest RTTM or UEM text that is read: about a million turns. */
export const MAX_ANNOTATION_CHARACTERS = 64 * 2 ** 20;
const MAX_SECONDS = 1e7;

/** The other kinds of line that RTTM defines. They say nothing about turns. */
const OTHER_TYPES =
  /^(SPKR-INFO|SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A\/P)$/i;

export interface RttmTurn extends Turn {
  /** Counted from 1. Only where the recording's lines name more than one channel. */
  readonly channel?: number;
}

/** A name as one field. Percent-encoding, unlike an underscore, never makes two names alike. */
function encodeField(name: string): string {
  return name.replace(/[\s\p{Cc}\p{Bidi_Control}"<]|%(?=[\da-f]{2})/giu, encodeURIComponent);
}

function decodeField(field: string): string {
  return field.replace(/(%[\da-f]{2})+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes; // Another program's name, which only looks encoded.
    }
  });
}

function annotationLines(text: string, source: string): Generator<Line> {
  if (text.length <= MAX_ANNOTATION_CHARACTERS) return linesOf(text, source);
  throw new WhospokeError(
    'limit-exceeded',
    `${source} is over the limit of ${MAX_ANNOTATION_CHARACTERS} characters. Split it by recording.`,
  );
}

/** A decimal comma is unambiguous here, as these formats never group digits. */
function secondsAt(line: Line, index: number, meaning: string): number {
  const field = line.fields[index].replace(',', '.');
  if (/^\+?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(field) && Number(field) <= MAX_SECONDS) {
    return Number(field);
  }
  throw listError(line, `the ${meaning} must be a number of seconds from 0 to ${MAX_SECONDS}`);
}

const byStart = (a: Span, b: Span): number => a.start - b.start;

export function formatRttm(turns: readonly LabeledTurn[], recording: string): string[] {
  const file = encodeField(recording) || '<NA>';
  return turns.map(({ start, end, label }) => {
    const times = `${start.toFixed(3)} ${(end - start).toFixed(3)}`;
    return `SPEAKER ${file} 1 ${times} <NA> <NA> ${encodeField(label)} <NA> <NA>`;
  });
}

interface RttmRow {
  readonly recording: string;
  /** As written, with `A` for 1. NaN where there is none. */
  readonly channel: number;
  readonly turn: Turn;
}

function rowOf(line: Line): RttmRow {
  const { fields } = line;
  const [type, recording, channel, , , , , name, confidence = '<NA>'] = fields;
  if (type.toUpperCase() !== 'SPEAKER') throw listError(line, 'it should begin with SPEAKER');
  if (fields.length < 8) throw listError(line, `it has ${fields.length} fields, not 10`);
  if (fields.length > 10 || !/^(<NA>|NA|[\d.,e+-]+)$/i.test(confidence)) {
    throw listError(line, 'a name in it seems to have a space; write that as %20');
  }
  if (name === '<NA>') throw listError(line, 'its eighth field should name the speaker');
  const start = secondsAt(line, 3, 'onset');
  // Rounded, so that a turn ends exactly where the next one starts.
  const end = Number((start + secondsAt(line, 4, 'duration')).toFixed(9));
  return {
    recording: decodeField(recording),
    channel: /^[a-h]$/i.test(channel) ? parseInt(channel, 36) - 9 : Number(channel),
    turn: { start, end, speaker: name === UNKNOWN_LABEL ? null : decodeField(name) },
  };
}

/** Most tools write one number on every line, so only a choice of channels means anything. */
function turnsOf(rows: readonly RttmRow[]): RttmTurn[] {
  const channels = new Set(rows.map(({ channel }) => channel).filter(Number.isInteger));
  const shift = channels.has(0) ? 1 : 0;
  return rows.map(({ turn, channel }) =>
    channels.size > 1 && channels.has(channel) ? { ...turn, channel: channel + shift } : turn,
  );
}

/**
 * Each recording's turns in order of time. They may overlap. `unknown` is a null speaker.
 * Messages call the text `source`.
 *
 * @example
 * parseRttm('SPEAKER call 1 0.5 2 <NA> <NA> Ada <NA> <NA>').get('call');
 */
export function parseRttm(text: string, source: string = 'RTTM'): Map<string, RttmTurn[]> {
  const rows: RttmRow[] = [];
  for (const line of annotationLines(text, source)) {
    if (!OTHER_TYPES.test(line.fields[0])) rows.push(rowOf(line));
  }
  const spoken = rows.filter(({ turn }) => turn.end > turn.start);
  const recordings = groupBy(spoken, ({ recording }) => recording);
  return new Map([...recordings].map(([id, own]) => [id, turnsOf(own).sort(byStart)]));
}

/**
 * The stretches of each recording that are to be scored, in order of time.
 *
 * @example
 * parseUem('call 1 0 60').get('call'); // [{ start: 0, end: 60 }]
 */
export function parseUem(text: string, source: string = 'UEM'): Map<string, Span[]> {
  const recordings = new Map<string, Span[]>();
  for (const line of annotationLines(text, source)) {
    if (line.fields.length !== 4) throw listError(line, 'it should be "file channel start end"');
    const [start, end] = [secondsAt(line, 2, 'start'), secondsAt(line, 3, 'end')];
    if (end < start) throw listError(line, 'it ends before it starts');
    const id = decodeField(line.fields[0]);
    if (!recordings.has(id)) recordings.set(id, []);
    recordings.get(id)!.push({ start, end });
  }
  for (const spans of recordings.values()) spans.sort(byStart);
  return recordings;
}
