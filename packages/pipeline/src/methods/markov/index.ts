import { MARKOV_FEATURES } from '@whospoke/dsp';
import { trainGmm, type Gmm, type MarkovChain } from '@whospoke/models';
import { checkWhole } from '../../core/checks.js';
import type { Method } from '../method.js';
import type { PaperModel } from '../paper/method.js';
import { mixtureMethod } from '../paper/mixture-method.js';
import { chainOf, trainShared, type MarkovShared } from './codebook.js';
import { markovScorer } from './scorer.js';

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
/** The paper's 0.94 s. */
const FRAMES_PER_DECISION = 81;
const COMPONENTS = 16;

/** One codebook for everyone, and per speaker a Markov chain over its codes. */
export async function markovMethod({ codebookSize = 256 }: MarkovSettings = {}): Promise<
  Method<MarkovFit & PaperModel, MarkovShared>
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
    framesPerDecision: FRAMES_PER_DECISION,
    trainShared: (speakers) => trainShared(speakers, codebookSize),
    scorer: (models, shared) =>
      markovScorer(
        models.map(({ chain }) => chain),
        shared,
        mixtures.scorer(models, shared),
      ),
  };
}
