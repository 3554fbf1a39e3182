import { scale } from '@whospoke/models';
import { checkRange, checkWhole } from '../core/checks.js';
import type { ScoredAudio } from './score.js';

/** A voice is unknown until a name is this probable. docs/ubm.md has the held-out error rates. */
export const DEFAULT_MIN_CONFIDENCE = 0.8;
/** Less speech than this is `too-short`. */
export const MIN_SPEECH_SECONDS = 0.8;

export interface Identification {
  readonly status: 'recognized' | 'unknown' | 'too-short' | 'no-speech';
  /** Null unless the status is `recognized`. */
  readonly speaker: string | null;
  /** The probability that the first of `scores` is the speaker, and not another or a stranger. */
  readonly confidence: number;
  readonly speechSeconds: number;
  /** Best first; empty without speech. */
  readonly scores: readonly { readonly speaker: string; readonly score: number }[];
}

export interface DecisionSettings {
  /** How many scores to return. */
  readonly top: number;
  readonly minConfidence: number;
}

/**
 * The prior gives each of n candidates a weight of 1 and a stranger 1 + n/2, with which held-out
 * strangers get a name about as often in a store of any size.
 */
export const logStrangerWeight = (candidates: number): number => Math.log(1 + candidates / 2);

/** Each candidate's posterior probability. */
export function confidences(logRatios: Float32Array): Float32Array {
  const stranger = logStrangerWeight(logRatios.length);
  const odds = new Float32Array(logRatios.length);
  let largest = stranger;
  for (let i = 0; i < odds.length; i++) largest = Math.max(largest, logRatios[i]);
  let total = Math.exp(stranger - largest);
  for (let i = 0; i < odds.length; i++) total += odds[i] = Math.exp(logRatios[i] - largest);
  return scale(odds, 1 / total);
}

export function decide(
  names: readonly string[],
  { scores: compared, speechSeconds }: ScoredAudio,
  { top, minConfidence }: DecisionSettings,
): Identification {
  if (!compared) {
    return { status: 'no-speech', speaker: null, confidence: 0, speechSeconds, scores: [] };
  }
  const { scores, logRatios } = compared;
  const ranking = highest(scores, top);
  const confidence = shortened(confidences(logRatios)[ranking[0]]);
  const verdict = confidence >= minConfidence ? 'recognized' : 'unknown';
  const status = speechSeconds < MIN_SPEECH_SECONDS ? 'too-short' : verdict;
  return {
    status,
    speaker: status === 'recognized' ? names[ranking[0]] : null,
    confidence,
    speechSeconds: Math.round(speechSeconds * 100) / 100,
    scores: ranking.map((index) => ({ speaker: names[index], score: shortened(scores[index]) })),
  };
}

export function checkDecisionSettings({ top, minConfidence }: Partial<DecisionSettings>): void {
  checkWhole('The number of scores', top, 1);
  checkRange('The minimum confidence', minConfidence, 0, 1);
}

/** The indices of the `count` highest values, highest first. */
function highest(values: Float32Array, count: number): number[] {
  const cutoff = values.toSorted()[Math.max(0, values.length - count)];
  const indices: number[] = [];
  for (let i = 0; i < values.length; i++) if (values[i] >= cutoff) indices.push(i);
  return indices.sort((a, b) => values[b] - values[a]).slice(0, count);
}

/** Drops the digits that a 32-bit float does not have. */
const shortened = (value: number): number => Number(value.toPrecision(7));
