// Voices to enrolled speakers, by the back end that `identify` uses.
import { argmax } from '@whospoke/models';
import { Intervals } from '../core/intervals.js';
import type { Candidates } from '../identification/candidates.js';
import {
  DEFAULT_MIN_CONFIDENCE,
  MIN_SPEECH_SECONDS,
  confidences,
  logStrangerWeight,
} from '../identification/decision.js';
import type { Speech } from './chunks.js';
import { posterior } from './clustering.js';
import type { Voice } from './diarizer.js';
import type { Settings } from './options.js';
import { OTHER_CHANNEL_PENALTY } from './tuning.js';

export interface Name {
  readonly speaker: string;
  /** The probability that the voice is theirs. */
  readonly confidence: number;
}

/** Voices that talk at once for this share of the shorter one's time are two people. */
const SIMULTANEOUS_SHARE = 0.1;
const SIMULTANEOUS_SECONDS = 0.5;
/** In nats. Two voices that clustering kept apart are likelier two people than one. */
const SECOND_VOICE_PENALTY = 4;

function talkAtOnce(a: Intervals, b: Intervals): boolean {
  const least = SIMULTANEOUS_SHARE * Math.min(a.duration, b.duration);
  return a.intersection(b).duration > Math.max(least, SIMULTANEOUS_SECONDS);
}

/**
 * How far the odds of a candidate against a stranger rise, in nats, once `known` of the `others`
 * in a recording have been recognised. Where most voices are enrolled, the next one is too.
 */
function speakerPrior(known: number, others: number, candidates: number): number {
  const stranger = Math.exp(logStrangerWeight(candidates));
  const usual = candidates / (candidates + stranger);
  const enrolled = (known + usual) / (others + 1);
  const odds = enrolled / (1 - enrolled) / Math.max(1, candidates - known);
  return Math.max(0, Math.log(odds * stranger));
}

/** The place of the candidate whom `identify` would take this speech for, if any. */
export function recognized(speech: Speech, { scorer }: Candidates): number | undefined {
  if (speech.seconds < MIN_SPEECH_SECONDS) return undefined;
  const posteriors = confidences(scorer.score(speech.forNaming).llrs);
  const best = argmax(posteriors);
  return posteriors[best] >= DEFAULT_MIN_CONFIDENCE ? best : undefined;
}

/**
 * A name for each voice that has one, from all of its speech. The surest voices choose first.
 * Several may be one person's, unless they talk at once or that would leave fewer than `min`.
 */
export function nameVoices(
  voices: readonly Voice[],
  { names, scorer }: Candidates,
  { closedSet, minConfidence, min }: Settings,
): (Name | undefined)[] {
  const llrs = voices.map(({ speech }) => scorer.score(speech.forNaming).llrs);
  const times = voices.map(({ attributions }) => Intervals.of(attributions));
  const surest = llrs.map((row) => row[argmax(row)]);
  const named = new Array<Name | undefined>(voices.length).fill(undefined);
  /** By candidate. */
  const holders = new Map<number, number[]>();
  // Where most of the store must be absent, finding one of it says nothing about who else is there.
  const expected = names.length > 2 * voices.length ? 1 : 0;
  let [strangers, spare] = [0, voices.length - min];
  for (const voice of [...voices.keys()].sort((a, b) => surest[b] - surest[a])) {
    const { speech, centroid } = voices[voice];
    const known = Math.max(0, holders.size - expected);
    const prior = speakerPrior(known, known + strangers, names.length);
    const isFull = holders.size === names.length;
    const odds = llrs[voice].map((llr, candidate) => {
      const own = holders.get(candidate);
      if (!own) return llr + prior;
      const isTaken = spare <= 0 || own.some((other) => talkAtOnce(times[voice], times[other]));
      if (isTaken && !(closedSet && isFull)) return -Infinity;
      if (own.every((other) => voices[other].centroid.channel !== centroid.channel)) {
        return llr - OTHER_CHANNEL_PENALTY;
      }
      return closedSet ? llr - SECOND_VOICE_PENALTY : llr;
    });
    const best = argmax(odds);
    const confidence = closedSet ? posterior(odds, best) : confidences(odds)[best];
    if (closedSet || (confidence >= minConfidence && speech.seconds >= MIN_SPEECH_SECONDS)) {
      named[voice] = { speaker: names[best], confidence };
      if (holders.has(best)) spare--;
      holders.set(best, [...(holders.get(best) ?? []), voice]);
    } else strangers++;
  }
  return named;
}

/** Hands out `speaker-1`, `speaker-2` and so on, but never a name that someone is enrolled under. */
export function* anonymousLabels(isEnrolled: (name: string) => boolean): Generator<string, never> {
  for (let number = 1; ; number++) if (!isEnrolled(`speaker-${number}`)) yield `speaker-${number}`;
}
