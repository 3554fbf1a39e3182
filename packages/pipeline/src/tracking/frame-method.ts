// The blocks as this tracker uses them. It is synchronous, so it takes only the frame scorers.
import type { FlaggedFrames, Matrix, Stage } from '@whospoke/dsp';
import type { Candidates } from '../identification/candidates.js';
import type * as blocks from '../methods/method.js';

export type Embedder = (speech: Matrix) => Float32Array;

export interface Method {
  readonly frameSeconds: number;
  readonly framesPerDecision?: number;
  listen(): Stage<Float32Array, FlaggedFrames>;
  cepstra(features: Matrix): Matrix;
  embedder(speech: Matrix): Embedder;
}

export interface Tally {
  add(speech: Matrix): void;
  scores(): { logRatios: Float32Array };
}

export interface Scorer {
  tally(): Tally;
  evidence(speech: Matrix): Float32Array;
}

export interface Roster {
  readonly method: Method;
  readonly names: readonly string[];
  readonly scorer: Scorer;
}

export function frameMethodOf(method: blocks.Method): Method {
  const { name, frontEnd, extractor, space } = method as blocks.EmbeddingMethod;
  return {
    frameSeconds: frontEnd.frameSeconds,
    framesPerDecision: name === 'markov' ? 81 : undefined,
    listen: frontEnd.open,
    cepstra: frontEnd.cepstra,
    embedder(opening) {
      const band = space.band(extractor.statistics(opening, 'test'));
      return (speech) => space.embed(extractor.statistics(speech, 'test'), band).vector;
    },
  };
}

export function rosterOf({ method, names, scorer }: Candidates): Roster {
  const { extractor } = method;
  const tally = (): Tally => {
    let parts: unknown[] = [];
    return {
      add: (speech) => (parts = [extractor.pool([...parts, extractor.statistics(speech, 'test')])]),
      scores: () => ({ logRatios: scorer.score(parts[0]).llrs }),
    };
  };
  const evidence = (scorer as blocks.FrameScorer).frameLogLikelihoods;
  return { method: frameMethodOf(method), names, scorer: { tally, evidence } };
}
