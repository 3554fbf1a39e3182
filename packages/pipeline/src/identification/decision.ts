// From log-likelihood ratios to a status, a name and a confidence.
import { scale } from '@whospoke/models';
import { checkRange, checkWhole } from '../core/checks.js';
import { highest } from '../core/highest.js';
import type { Scores } from '../methods/method.js';
import type { ScoredAudio } from './candidates.js';

/** A voice is unknown until a name is this probable. docs/neural.md has the held-out error rates. */
export const DEFAULT_MIN_CONFIDENCE = 0.8;
/** Less speech than this is `too-short`. */
export const MIN_SPEECH_SECONDS = 0.8;

/** Only a voice that is `recognized` has a `speaker`. */
export type Identification = Findings &
  (
    | { readonly status: 'recognized'; readonly speaker: string }
    | { readonly status: 'unknown' | 'too-short' | 'no-speech'; readonly speaker: null }
  );

interface Findings {
  /** The probability that the first of `scores` is the speaker, and not another or a stranger. */
  readonly confidence: number;
  readonly speechSeconds: number;
  /** Best first; empty without speech. */
  readonly scores: readonly { readonly speaker: string; readonly score: number }[];
  /** The name of the method that decided. */
  readonly method: string;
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
export function confidences(llrs: Float32Array): Float32Array {
  const stranger = logStrangerWeight(llrs.length);
  const odds = new Float32Array(llrs.length);
  let largest = stranger;
  for (let i = 0; i < odds.length; i++) largest = Math.max(largest, llrs[i]);
  let total = Math.exp(stranger - largest);
  for (let i = 0; i < odds.length; i++) total += odds[i] = Math.exp(llrs[i] - largest);
  return scale(odds, 1 / total);
}

/**
 * Per candidate, the LLR of a claim to be them. The claim is false if a stranger speaks, or
 * the likeliest of the others does, so it never holds where somebody else fits better.
 */
export function claimLlrs(llrs: Float32Array): Float32Array {
  const [best, second = -Infinity] = highest(llrs, 2).map((i) => llrs[i]);
  return llrs.map((own) => {
    const rival = (own === best ? second : best) - logStrangerWeight(1);
    // Less ln(1 + e^rival), without overflow.
    return own - Math.max(rival, 0) - Math.log1p(Math.exp(-Math.abs(rival)));
  });
}

/** A result among several candidates, as one about the claimed person alone. */
export function asClaim(
  { speechSeconds, scores }: ScoredAudio<Scores>,
  claimed: number,
): ScoredAudio<Scores> {
  const own = (values: Float32Array): Float32Array => values.subarray(claimed, claimed + 1);
  return {
    speechSeconds,
    scores: scores && { scores: own(scores.scores), llrs: own(claimLlrs(scores.llrs)) },
  };
}

export function decide(
  {
    method,
    names,
  }: { readonly method: { readonly name: string }; readonly names: readonly string[] },
  { scores: compared, speechSeconds }: ScoredAudio<Scores>,
  { top, minConfidence }: DecisionSettings,
): Identification {
  const ranking = compared ? highest(compared.scores, top) : [];
  const confidence = compared ? shortened(confidences(compared.llrs)[ranking[0]]) : 0;
  const findings = {
    confidence,
    speechSeconds: Math.round(speechSeconds * 100) / 100,
    scores: ranking.map((i) => ({ speaker: names[i], score: shortened(compared!.scores[i]) })),
    method: method.name,
  };
  if (!compared) return { status: 'no-speech', speaker: null, ...findings };
  if (speechSeconds < MIN_SPEECH_SECONDS) {
    return { status: 'too-short', speaker: null, ...findings };
  }
  if (confidence < minConfidence) return { status: 'unknown', speaker: null, ...findings };
  return { status: 'recognized', speaker: names[ranking[0]], ...findings };
}

export function checkDecisionSettings({ top, minConfidence }: Partial<DecisionSettings>): void {
  checkWhole('The number of scores', top, 1);
  checkRange('The minimum confidence', minConfidence, 0, 1);
}

/** Drops the digits that a 32-bit float does not have. */
const shortened = (value: number): number => Number(value.toPrecision(7));
