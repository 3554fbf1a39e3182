import { MARKOV_FEATURES } from '@whospoke/dsp';
import {
  chainLogLikelihood,
  stackRows,
  trainGmm,
  type Gmm,
  type MarkovChain,
  type Matrix,
} from '@whospoke/models';
import { checkWhole } from '../../core/checks.js';
import { scoresAt, type FrameScorer, type Method } from '../method.js';
import { mixtureMethod, mixtureScorer, type Frames, type PaperModel } from '../paper/method.js';
import { chainOf, encoder, trainShared, type MarkovShared } from './codebook.js';

export interface MarkovSettings {
  /** Centres in the codebook that all speakers share. 256 by default. */
  readonly codebookSize?: number;
}

export interface MarkovFit {
  readonly chain: MarkovChain;
  /** Codes are too coarse to tell a stranger from the nearest speaker, so a mixture does that. */
  readonly gmm: Gmm;
}

const MAX_CODEBOOK_SIZE = 1024;
/** The paper's tracker decides once per this many frames: 0.94 s. */
export const FRAMES_PER_DECISION = 81;
const COMPONENTS = 16;

/** One codebook for everyone, and per speaker a Markov chain over its codes. */
export async function markovMethod({ codebookSize = 256 }: MarkovSettings = {}): Promise<
  Method<Frames, MarkovFit & PaperModel, MarkovShared>
> {
  checkWhole('The codebook size', codebookSize, 2, MAX_CODEBOOK_SIZE);
  const mixtures = await mixtureMethod<MarkovFit, MarkovShared>(
    'markov',
    { components: COMPONENTS, covariance: 'diagonal' },
    (speech, options, { codebook }) => ({
      chain: chainOf(speech, codebook),
      gmm: trainGmm(speech, { ...options, components: COMPONENTS }).gmm,
    }),
    MARKOV_FEATURES,
  );
  return {
    ...mixtures,
    key: `${mixtures.key}/${codebookSize}`,
    backEnd: {
      ...mixtures.backEnd,
      isJoint: true,
      trainShared: (speakers) => trainShared(speakers, codebookSize),
      scorer: (models, shared) =>
        markovScorer(
          models.map(({ chain }) => chain),
          shared,
          mixtureScorer(models, mixtures.frontEnd.frameSeconds),
        ),
    },
  };
}

const greatest = (values: Float32Array): number => values.reduce((a, b) => Math.max(a, b));

/** The chains rank the candidates, as in the paper. The mixtures say how likely a stranger is. */
function markovScorer(
  chains: readonly MarkovChain[],
  { codebook, general }: MarkovShared,
  mixtures: FrameScorer<Frames>,
): FrameScorer<Frames> {
  const encode = encoder(codebook);
  const ratiosOf = (speech: Matrix): Float32Array => {
    const codes = encode(speech);
    const baseline = chainLogLikelihood(general, codes);
    return Float32Array.from(chains, (chain) => chainLogLikelihood(chain, codes) - baseline);
  };
  return {
    score(frames) {
      const speech = stackRows(frames);
      const scores = ratiosOf(speech).map((ratio) => ratio / speech.rows);
      const { llrs } = mixtures.score([speech]);
      return { scores, llrs, among: (places) => scoresAt({ scores, llrs }, places) };
    },
    frameLogLikelihoods(frames) {
      const ratios = ratiosOf(frames);
      const shift = Math.min(0, greatest(mixtures.frameLogLikelihoods(frames)) - greatest(ratios));
      return ratios.map((ratio) => ratio + shift);
    },
  };
}
