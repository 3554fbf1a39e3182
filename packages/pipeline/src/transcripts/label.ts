import { WhospokeError } from '../core/errors.js';
import type { Intervals } from '../core/intervals.js';
import { speechByVoice, withVoices, type Span, type Timeline } from '../core/timeline.js';
import { clockTime } from '../text/clock.js';
import {
  spanOf,
  type Attribution,
  type LabeledSegment,
  type LabeledTranscript,
  type Segment,
  type Transcript,
  type Word,
} from './transcript.js';

/** Word times are rough, so words in a pause go to a voice that speaks within this many seconds. */
const REACH_SECONDS = 2;
/** Voices that cover a word to within this share of each other are tied. */
const TIE_SHARE = 0.9;
/** Whisper's last segment may run to the end of its 30 s window. */
const OVERRUN = { seconds: 30, share: 0.1 };
/** How far into the text a word is looked for, past punctuation and small edits. */
const SEARCH_CHARACTERS = 40;

const NOBODY: Attribution = { speaker: null, voice: null };

interface Voice {
  readonly attribution: Attribution;
  readonly speech: Intervals;
}

export interface LabelOptions {
  /** The timeline covers only part of the recording, so the transcript may be longer. */
  readonly excerpt?: boolean;
}

/** The voices that speak for most of a span or, in a pause, the nearest. */
function likeliest(voices: readonly Voice[], span: Span): Voice[] {
  const seconds = voices.map(({ speech }) => speech.crop(span).duration);
  const most = Math.max(...seconds);
  if (most > 0) return voices.filter((_, i) => seconds[i] >= TIE_SHARE * most);
  const distances = voices.map(({ speech }) =>
    Math.min(speech.distanceTo(span.start), speech.distanceTo(span.end)),
  );
  const least = Math.min(REACH_SECONDS, ...distances);
  return voices.filter((_, i) => distances[i] === least);
}

/** Of voices that talk at once, the one whose turn fits the span: an aside, not the speech around it. */
function bestFitting(voices: readonly Voice[], { start, end }: Span): Voice | undefined {
  const around = { start: start - REACH_SECONDS, end: end + REACH_SECONDS };
  const seconds = voices.map(({ speech }) => speech.crop(around).duration);
  return voices[seconds.indexOf(Math.min(...seconds))];
}

/** A word with no times, or with nobody near, goes with the word before it, or else the one after. */
function voicesOfWords(
  voices: readonly Voice[],
  words: readonly Word[],
  main?: Voice,
): (Voice | undefined)[] {
  let previous: Voice | undefined;
  const found = words.map((word) => {
    const span = spanOf(word);
    const tied = span ? likeliest(voices, span) : [];
    if (span && tied.length > 0) {
      // A sentence goes on in one voice while another talks over it.
      previous =
        [previous, main].find((voice) => voice && tied.includes(voice)) ?? bestFitting(tied, span);
    }
    return previous;
  });
  const first = found.find(Boolean) ?? main;
  return found.map((voice) => voice ?? first);
}

/**
 * For each word, where the text may be cut before it: at a space if there is one, and with opening
 * marks on the word's side. Undefined where the word is not in the text, or is part of a longer one.
 */
function cutsOf(text: string, words: readonly Word[]): (number | undefined)[] {
  let reached = 0;
  return words.map(({ word: padded }) => {
    const word = padded.trim();
    const offset = text.slice(reached, reached + SEARCH_CHARACTERS + word.length).indexOf(word);
    if (word === '' || offset < 0) return undefined;
    const [from, at] = [reached, reached + offset];
    reached = at + word.length;
    const cut = from + text.slice(from, at).search(/\s*[\s\p{Ps}\p{Pi}¿¡]["'\p{Ps}\p{Pi}¿¡]*$|$/u);
    const splitsWord = /^[\p{sc=Latin}\p{sc=Cyrillic}\d]{2}|^.\p{M}/u.test(
      text.slice(cut - 1, cut + 1),
    );
    const isClosing = cut === at && /^[\p{Po}\p{Pe}\p{Pf}]+$/u.test(word);
    return from === 0 || splitsWord || isClosing ? undefined : cut;
  });
}

/** A list or an object, such as `tokens`, describes a whole segment, and stays with its first part. */
const scalarsOf = (segment: Segment): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(segment).filter(([, value]) => typeof value !== 'object' || value === null),
  );

/** A segment, in one part for each change of voice among its words. */
function labelSegment(voices: readonly Voice[], segment: Segment): LabeledSegment[] {
  const span = spanOf(segment)!;
  const main = bestFitting(likeliest(voices, span), span);
  const { text, words: plainWords } = segment;
  if (!plainWords?.length) {
    return [{ ...segment, ...(main?.attribution ?? NOBODY) } as LabeledSegment];
  }

  const owners = voicesOfWords(voices, plainWords, main).map(
    (voice) => voice?.attribution ?? NOBODY,
  );
  const words = plainWords.map((word, index) => ({ ...word, ...owners[index] }));
  const cuts = cutsOf(text, words);
  const firsts = [0];
  for (const index of words.keys()) {
    if (cuts[index] !== undefined && owners[index] !== owners[firsts.at(-1)!]) firsts.push(index);
  }
  if (firsts.length === 1) {
    // Where the text cannot be cut, words of several voices stay together.
    const isMixed = owners.some((owner) => owner !== owners[0]);
    return [{ ...segment, words, ...((isMixed && main?.attribution) || owners[0]) }];
  }
  const scalars = scalarsOf(segment);
  return firsts.map((first, part) => {
    const next: number | undefined = firsts[part + 1];
    const own = words.slice(first, next);
    const spans = own.flatMap((word) => spanOf(word) ?? []);
    const start = part === 0 ? span.start : (spans[0]?.start ?? span.start);
    const end = next === undefined ? span.end : (spans.at(-1)?.end ?? start);
    return {
      ...(part === 0 ? segment : scalars),
      start,
      end: Math.max(start, end),
      text: text.slice(cuts[first] ?? 0, next && cuts[next]),
      words: own,
      ...owners[first],
    };
  });
}

function checkLength({ segments }: Transcript, duration: number): void {
  const times = segments.flatMap(({ start, end, words = [] }) => [
    start,
    end,
    ...words.map((word) => spanOf(word)?.end ?? 0),
  ]);
  const last = times.reduce((latest, time) => Math.max(latest, time), 0);
  if (last <= duration + Math.max(OVERRUN.seconds, OVERRUN.share * duration)) return;
  const length = last < 1e9 ? clockTime(last, 0) : `${last} s`;
  throw new WhospokeError(
    'invalid-transcript',
    `The transcript is far longer than its audio: it runs to ${length}, and the audio to ${clockTime(duration, 0)}. Check that it is of this recording, and that its times are in seconds.`,
  );
}

/**
 * Gives each segment and word of a transcript its speaker, and splits a segment where the speaker
 * changes. The segments' texts, joined, are exactly what they were. Neither argument is changed.
 *
 * @example
 * const { segments } = labelTranscript(await recognizer.diarize(audio), parseTranscript(text));
 */
export function labelTranscript(
  plainTimeline: Timeline,
  transcript: Transcript,
  { excerpt = false }: LabelOptions = {},
): LabeledTranscript {
  const timeline = withVoices(plainTimeline);
  if (!excerpt) checkLength(transcript, timeline.duration);
  const names = new Map(timeline.speakers.map(({ voice, speaker }) => [voice, speaker]));
  const voices = [...speechByVoice(timeline.turns)].map(([voice, speech]) => ({
    attribution: { speaker: names.get(voice) ?? null, voice },
    speech,
  }));
  const segments = transcript.segments.flatMap((segment) => labelSegment(voices, segment));

  // WhisperX and OpenAI's API list all the words again, beside the segments.
  const words = segments.flatMap((segment) => segment.words ?? []);
  const lists = ['words', 'word_segments'].flatMap((field) => {
    const list = transcript[field];
    if (!Array.isArray(list)) return [];
    const owners: readonly Attribution[] =
      list.length === words.length
        ? words
        : voicesOfWords(voices, list.map(Object)).map((voice) => voice?.attribution ?? NOBODY);
    return [
      [
        field,
        list.map((word, i) => ({ ...word, speaker: owners[i].speaker, voice: owners[i].voice })),
      ],
    ];
  });
  return { ...transcript, ...timeline, segments, ...Object.fromEntries(lists) };
}
