import { logStrangerWeight } from './decision.js';
import type { ScoredAudio } from './score.js';

/**
 * Per candidate, the log ratio of a claim to be them. The claim is false if a stranger speaks, or
 * the likeliest of the others does, so it never holds where somebody else fits better.
 */
export function claimRatios(logRatios: Float32Array): Float32Array {
  const [best, second = -Infinity] = logRatios.toSorted().reverse();
  return logRatios.map((own) => {
    const rival = (own === best ? second : best) - logStrangerWeight(1);
    // Less ln(1 + e^rival), without overflow.
    return own - Math.max(rival, 0) - Math.log1p(Math.exp(-Math.abs(rival)));
  });
}

/** A result among several candidates, as one about the claimed person alone. */
export function asClaim({ speechSeconds, scores }: ScoredAudio, claimed: number): ScoredAudio {
  const own = (values: Float32Array): Float32Array => values.subarray(claimed, claimed + 1);
  return {
    speechSeconds,
    scores: scores && { scores: own(scores.scores), logRatios: own(claimRatios(scores.logRatios)) },
  };
}
