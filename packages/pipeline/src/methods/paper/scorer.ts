import type { Matrix } from '@whospoke/models';
import type { Scorer, Tally } from '../method.js';

/** Takes one person's speech piece by piece, and gives each piece's log-likelihood ratios. */
export type Comparison = (speech: Matrix) => Float32Array;

export function paperScorer(
  candidates: number,
  frameSeconds: number,
  compare: () => Comparison,
): Scorer {
  return {
    evidence: (speech) => compare()(speech),
    tally(): Tally {
      const comparison = compare();
      const totals = new Float64Array(candidates);
      let frames = 0;
      return {
        add(speech) {
          comparison(speech).forEach((ratio, candidate) => (totals[candidate] += ratio));
          frames += speech.rows;
        },
        scores() {
          const scores = Float32Array.from(totals, (total) => total / Math.max(frames, 1));
          const slope = Math.min(4, 3 * Math.sqrt(frames * frameSeconds));
          return { scores, logRatios: scores.map((score) => slope * (score + 1)) };
        },
      };
    },
  };
}
