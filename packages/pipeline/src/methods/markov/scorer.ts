import { chainLogLikelihood, type MarkovChain } from '@whospoke/models';
import type { Scorer } from '../method.js';
import { encoder, type MarkovShared } from './codebook.js';

const greatest = (values: Float32Array): number => values.reduce((a, b) => Math.max(a, b));

/** The chains rank the candidates, as in the paper. `judge` says how likely a stranger is. */
export function markovScorer(
  chains: readonly MarkovChain[],
  { codebook, general }: MarkovShared,
  judge: Scorer,
): Scorer {
  const encode = encoder(codebook);
  const ratiosOf = (codes: Uint32Array, previous?: number): number[] => {
    const baseline = chainLogLikelihood(general, codes, previous);
    return chains.map((chain) => chainLogLikelihood(chain, codes, previous) - baseline);
  };
  return {
    evidence(speech) {
      const ratios = new Float32Array(ratiosOf(encode(speech)));
      const shift = Math.min(0, greatest(judge.evidence(speech)) - greatest(ratios));
      return ratios.map((ratio) => ratio + shift);
    },
    tally() {
      const judged = judge.tally();
      const totals = new Float64Array(chains.length);
      let frames = 0;
      let previous: number | undefined;
      return {
        add(speech) {
          judged.add(speech);
          const codes = encode(speech);
          ratiosOf(codes, previous).forEach((ratio, i) => (totals[i] += ratio));
          previous = codes.at(-1) ?? previous;
          frames += speech.rows;
        },
        scores: () => ({
          scores: new Float32Array(totals.map((total) => total / Math.max(frames, 1))),
          logRatios: judged.scores().logRatios,
        }),
      };
    },
  };
}
