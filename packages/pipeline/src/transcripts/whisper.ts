// Whisper's JSON, as OpenAI's program and API, WhisperX and whisper.cpp write it.
import {
  spanOf,
  transcriptError,
  type OtherFields,
  type Segment,
  type Transcript,
  type Word,
} from './transcript.js';

/** Python writes these numbers, which JSON lacks. Strings are matched so that they are skipped. */
const STRING_OR_NON_FINITE = /("[^"\\]*(?:\\.[^"\\]*)*"?)|NaN|-?Infinity/g;
/** whisper.cpp's marks among the tokens, such as `[_BEG_]`. */
const SPECIAL_TOKEN = /^(\[_\w+\]|<\|.*\|>)$/;
const UNSPACED_SCRIPT =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
/** Bare words are made into segments that end with a sentence, at a pause or at this many words. */
const SEGMENT_BREAK = { pauseSeconds: 1, words: 30 };

const isObject = (value: unknown): value is OtherFields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function objectsAt(place: string, value: unknown): OtherFields[] {
  if (Array.isArray(value) && value.every(isObject)) return value;
  throw transcriptError(place, 'this should be a list of objects');
}

function timeAt(place: string, value: unknown): number | undefined {
  if (value === undefined || value === null) return undefined;
  const time = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
  if (typeof time === 'number' && Number.isFinite(time)) return Math.max(0, time);
  throw transcriptError(place, 'a time should be a number of seconds');
}

/** The times that an item has. whisper.cpp's `offsets` are in milliseconds. */
function timesOf(
  place: string,
  { start, end, offsets }: OtherFields,
): { start?: number; end?: number } {
  const [from, to] =
    start === undefined && isObject(offsets)
      ? [offsets.from, offsets.to].map((value) => timeAt(place, value)).map((ms) => ms && ms / 1000)
      : [start, end].map((value) => timeAt(place, value));
  return { ...(from !== undefined && { start: from }), ...(to !== undefined && { end: to }) };
}

function wordsAt(place: string, value: unknown): Word[] {
  return objectsAt(place, value).map((item, index) => {
    const word = item.word ?? item.text;
    if (typeof word !== 'string') throw transcriptError(`${place}[${index}]`, 'it has no "word"');
    return { ...item, word, ...timesOf(`${place}[${index}]`, item) };
  });
}

/** whisper.cpp times pieces of words. A word starts after a space, where the script has spaces. */
function wordsOfTokens(place: string, tokens: unknown): Word[] | undefined {
  if (!Array.isArray(tokens) || !isObject(tokens[0]) || !tokens[0].offsets) return undefined;
  const words: Word[] = [];
  for (const { word, start, end } of wordsAt(`${place}.tokens`, tokens)) {
    if (SPECIAL_TOKEN.test(word)) continue;
    const last = /^\s/.test(word) || UNSPACED_SCRIPT.test(word) ? undefined : words.pop();
    words.push(last ? { ...last, word: last.word + word, end } : { word, start, end });
  }
  return words;
}

/** Whisper's words carry their spaces, and WhisperX's do not. */
function textOf(words: readonly Word[]): string {
  const hasSpaces = words.some(({ word }) => /^\s/.test(word));
  const isJoined = (word: string, index: number): boolean =>
    hasSpaces || index === 0 || UNSPACED_SCRIPT.test(word[0] + words[index - 1].word.at(-1));
  return words.map(({ word }, index) => (isJoined(word, index) ? word : ` ${word}`)).join('');
}

function segmentsAt(place: string, value: unknown): Segment[] {
  let reached = 0;
  return objectsAt(place, value).map((item, index) => {
    const own = `${place}[${index}]`;
    const words = item.words
      ? wordsAt(`${own}.words`, item.words)
      : wordsOfTokens(own, item.tokens);
    const text = item.text ?? (words && textOf(words));
    if (typeof text !== 'string') throw transcriptError(own, 'it has no "text"');
    const spans = words?.flatMap((word) => spanOf(word) ?? []) ?? [];
    // WhisperX gives null times to a segment that it could not align.
    const { start = spans[0]?.start ?? (item.start === null ? reached : undefined), end } = timesOf(
      own,
      item,
    );
    if (start === undefined) throw transcriptError(own, 'it has no "start"');
    reached = end ?? spans.at(-1)?.end ?? start;
    return { ...item, start, end: reached, text, ...(words && { words }) };
  });
}

/** OpenAI's API lists the words apart from the segments. Each goes to the one that holds its middle. */
function withWords(segments: readonly Segment[], words: readonly Word[]): Segment[] {
  const own = segments.map((): Word[] => []);
  let index = 0;
  for (const word of words) {
    const span = spanOf(word);
    while (span && (span.start + span.end) / 2 > segments[index + 1]?.start) index++;
    own[index].push(word);
  }
  return segments.map((segment, i) => ({ ...segment, words: own[i] }));
}

/** Words with no segments, in groups of a subtitle's size. */
function groupsOf(words: readonly Word[]): { start: null; words: Word[] }[] {
  const groups: { start: null; words: Word[] }[] = [];
  for (const [index, word] of words.entries()) {
    const [group, previous] = [groups.at(-1), words[index - 1]];
    const goesOn =
      group &&
      group.words.length < SEGMENT_BREAK.words &&
      !/[.?!。？！]$/.test(previous.word) &&
      !((word.start ?? NaN) - (previous.end ?? NaN) >= SEGMENT_BREAK.pauseSeconds);
    if (goesOn) group.words.push(word);
    else groups.push({ start: null, words: [word] });
  }
  return groups;
}

function parseJson(text: string, source: string): unknown {
  try {
    return JSON.parse(text.replace(STRING_OR_NON_FINITE, (_, string?: string) => string ?? 'null'));
  } catch (error) {
    throw transcriptError(
      source,
      `this is not valid JSON (${(error as Error).message.replace(/\s+/g, ' ')})`,
    );
  }
}

export function parseWhisper(text: string, source: string): Transcript {
  const parsed = parseJson(text, source);
  const { transcription, ...fields }: OtherFields = isObject(parsed)
    ? parsed
    : { segments: parsed };
  const listed = fields.segments ?? transcription;
  const wordsField = ['words', 'word_segments'].find((field) => Array.isArray(fields[field]));
  if (!listed && !wordsField) {
    throw transcriptError(
      source,
      `this has no "segments", "transcription" or "words", so no times. Ask OpenAI's API for verbose_json`,
    );
  }
  const kept =
    fields.segments && transcription !== undefined ? { ...fields, transcription } : fields;
  const segments = segmentsAt(
    `${source}, ${listed === transcription ? 'transcription' : 'segments'}`,
    listed ?? [],
  );
  if (!wordsField || segments.some(({ words }) => words)) return { ...kept, segments };
  const words = wordsAt(`${source}, ${wordsField}`, fields[wordsField]);
  return {
    ...kept,
    segments:
      segments.length > 0 ? withWords(segments, words) : segmentsAt(source, groupsOf(words)),
  };
}
