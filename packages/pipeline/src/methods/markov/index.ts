import { hopSeconds, MARKOV_FEATURES } from '@whospoke/dsp';
import {
  chainLogLikelihood,
  Quantizer,
  Random,
  stackRows,
  subsample,
  trainCodebook,
  trainMarkovChain,
  type MarkovChain,
  type Matrix,
} from '@whospoke/models';
import type { Method } from '../method.js';
import { listen, speechIn } from '../paper/features.js';
import { paperScorer } from '../paper/scorer.js';
import { strangersSpeech } from './strangers.js';

export interface MarkovSettings {
  /** Centres in the codebook that all speakers share. 256 by default. */
  readonly codebookSize?: number;
}

export interface MarkovShared {
  readonly codebook: Matrix;
  readonly strangers: MarkovChain;
}

/** One codebook for everyone, and per speaker a Markov chain over its codes. */
export function markovMethod({ codebookSize = 256 }: MarkovSettings = {}): Method<
  MarkovChain,
  MarkovShared
> {
  const frameSeconds = hopSeconds(MARKOV_FEATURES);
  const chainOf = (speech: readonly Matrix[], codebook: Matrix): MarkovChain => {
    const quantizer = new Quantizer(codebook);
    return trainMarkovChain(
      speech.map((frames) => quantizer.quantize(frames)),
      { states: codebook.rows },
    );
  };
  return {
    name: 'markov',
    key: JSON.stringify(['markov', 0, codebookSize]),
    frameSeconds,
    framesPerDecision: 81,
    listen: () => listen(MARKOV_FEATURES),
    async trainShared(speakers) {
      const random = new Random(0);
      const strangers = strangersSpeech(20_000, random);
      const samples = [subsample(strangers, 2000, random)];
      for await (const recordings of speakers) {
        const speech = stackRows(recordings.map((audio) => speechIn(audio, MARKOV_FEATURES)));
        samples.push(subsample(speech, 1000, random));
      }
      const codebook = await trainCodebook(stackRows(samples), { size: codebookSize });
      return { codebook, strangers: chainOf([strangers], codebook) };
    },
    train: (recordings, { codebook }) =>
      chainOf(
        recordings.map((audio) => speechIn(audio, MARKOV_FEATURES)),
        codebook,
      ),
    scorer(chains, { codebook, strangers }) {
      const quantizer = new Quantizer(codebook);
      return paperScorer(chains.length, frameSeconds, () => {
        let previous: number | undefined;
        return (speech) => {
          const codes = quantizer.quantize(speech);
          const general = chainLogLikelihood(strangers, codes, previous);
          const ratios = Float32Array.from(
            chains,
            (chain) => chainLogLikelihood(chain, codes, previous) - general,
          );
          previous = codes.at(-1) ?? previous;
          return ratios;
        };
      });
    },
  };
}
