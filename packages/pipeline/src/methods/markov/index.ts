import { MARKOV_FEATURES } from '@whospoke/dsp';
import { chainLogLikelihood, type MarkovChain } from '@whospoke/models';
import type { Method } from '../method.js';
import calibrations from '../paper/calibration.json' with { type: 'json' };
import { paperMethod, type PaperModel } from '../paper/method.js';
import type { Comparison } from '../paper/scorer.js';
import { checkSize } from '../paper/settings.js';
import { chainOf, encoder, trainShared, type MarkovShared } from './codebook.js';

export interface MarkovSettings {
  /** Centres in the codebook that all speakers share. 256 by default. */
  readonly codebookSize?: number;
}

const MAX_CODEBOOK_SIZE = 1024;
/** The paper's 0.94 s. */
const FRAMES_PER_DECISION = 81;

/** One codebook for everyone, and per speaker a Markov chain over its codes. */
export function markovMethod({ codebookSize = 256 }: MarkovSettings = {}): Method<
  MarkovChain & PaperModel,
  MarkovShared
> {
  checkSize('codebook size', codebookSize, 2, MAX_CODEBOOK_SIZE);
  return {
    ...paperMethod<MarkovChain, MarkovShared>({
      name: 'markov',
      settings: { codebookSize },
      features: MARKOV_FEATURES,
      calibration: calibrations.markov,
      fit: (speech, { codebook }) => chainOf(speech, codebook),
      ownShare: ({ speakerShare }) => speakerShare,
      prepare,
    }),
    framesPerDecision: FRAMES_PER_DECISION,
    trainShared: (speakers) => trainShared(speakers, codebookSize),
  };
}

function prepare(
  chains: readonly MarkovChain[],
  { codebook, general }: MarkovShared,
): () => Comparison {
  const encode = encoder(codebook);
  return () => {
    let previous: number | undefined;
    return (speech) => {
      const codes = encode(speech);
      const baseline = chainLogLikelihood(general, codes, previous);
      const ratios = chains.map((chain) => chainLogLikelihood(chain, codes, previous) - baseline);
      previous = codes.at(-1) ?? previous;
      return new Float64Array(ratios);
    };
  };
}
