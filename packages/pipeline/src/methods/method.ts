// A method is a choice of blocks:
//
//   samples ─ front end ─ frames ─ segmenter ─ segments ─ extractor ─ statistics ─ back end ─ LLRs
import type { FlaggedFrames, Matrix, Stage } from '@whospoke/dsp';
import type { Span } from '../core/timeline.js';

/** Audio at the working rate, in chunks of any size. */
export type Samples = AsyncIterable<Float32Array> | Iterable<Float32Array>;

/** Speech that holds the whole spectrum, or only what a telephone passes. */
export type Band = 'wide' | 'narrow';

/** Turns samples into frames of features, each flagged by the embedded VAD. */
export interface FrontEnd {
  /** Frame `i` stands for the time from `i * frameSeconds` to `(i + 1) * frameSeconds`. */
  readonly frameSeconds: number;
  open(): Stage<Float32Array, FlaggedFrames>;
  /** About 20 cepstra for each of these frames. */
  cepstra(frames: Matrix): Matrix;
}

/** A few seconds of one person's speech, from its first frame to its last. */
export interface Segment extends Span {
  /** Pauses are left out, but for any margin that the segmenter keeps. */
  readonly frames: Matrix;
  /** Of speech, so at most from start to end. */
  readonly seconds: number;
}

/** Finds the speech in a recording of one person. */
export interface Segmenter {
  segments(samples: Samples): AsyncIterable<Segment>;
}

/** Statistics for `enrollment` cost more, and serve a test too. */
export type Purpose = 'enrollment' | 'test';

/**
 * Reduces speech to its sufficient statistics: plain data, from which it can be enrolled, scored
 * and embedded with no more work on the audio.
 */
export interface Extractor<Statistics = unknown> {
  /** More speech than this hardly changes a score, so a longer test is sampled. */
  readonly enoughSeconds: number;
  /** `frames` are the front end's, of speech only: at least one, and at most about 30 s. */
  statistics(frames: Matrix, purpose: Purpose): Statistics | Promise<Statistics>;
  /** The statistics of one or more parts together. Their size is bounded. */
  pool(parts: readonly Statistics[]): Statistics;
}

/** What some speech says about each candidate, in the order of the models. */
export interface Scores {
  /** Higher is more alike. Comparable from clip to clip. */
  readonly scores: Float32Array;
  /** Calibrated log-likelihood ratios: ln p(speech | candidate) / p(speech | a stranger). */
  readonly llrs: Float32Array;
}

export const scoresAt = ({ scores, llrs }: Scores, places: readonly number[]): Scores => ({
  scores: Float32Array.from(places, (place) => scores[place]),
  llrs: Float32Array.from(places, (place) => llrs[place]),
});

/** Scores may depend on the other candidates, who serve as a cohort. */
export interface Comparison extends Scores {
  /** What they would be with only the candidates at these places. */
  among(places: readonly number[]): Scores;
}

/** Compares speech with a fixed list of candidates. */
export interface Scorer<Statistics = unknown> {
  score(statistics: Statistics): Comparison;
}

/** The scorer of a method that models frames: `ubm` and the papers' three. */
export interface FrameScorer<Statistics = unknown> extends Scorer<Statistics> {
  /**
   * Per candidate, the log-likelihood of a few speech frames against speech in general. Unlike a
   * score it adds up over time, so it can find changes of speaker.
   */
  frameLogLikelihoods(frames: Matrix): Float32Array;
}

export const isFrameScorer = <Statistics>(
  scorer: Scorer<Statistics>,
): scorer is FrameScorer<Statistics> => 'frameLogLikelihoods' in scorer;

/**
 * Enrolment, score normalisation and calibration. `Model` and `Shared` are plain data (objects,
 * arrays, numbers and typed arrays), so that a store can cache them.
 */
export interface BackEnd<Statistics = unknown, Model = unknown, Shared = unknown> {
  /** Whether each model depends on everyone's speech, through `trainShared`. */
  readonly isJoint: boolean;
  trainShared(speakers: AsyncIterable<readonly Statistics[]>): Promise<Shared>;
  /** A speaker's model, from the `enrollment` statistics of one or more recordings. */
  enroll(recordings: readonly Statistics[], shared: Shared): Model;
  /** What may stand for a model's recordings in a later `enroll`, if the model keeps that much. */
  statisticsOf(model: Model): Statistics | undefined;
  scorer(models: readonly Model[], shared: Shared): Scorer<Statistics>;
}

/** For a back end in which a speaker's model depends on their speech alone. */
export const INDEPENDENT_MODELS = { isJoint: false, trainShared: async () => undefined } as const;

/** A way to recognise speakers. */
export interface Method<Statistics = unknown, Model = unknown, Shared = unknown> {
  readonly name: string;
  /** Changes whenever cached models must be rebuilt: new settings, code or networks. */
  readonly key: string;
  readonly frontEnd: FrontEnd;
  readonly segmenter: Segmenter;
  readonly extractor: Extractor<Statistics>;
  readonly backEnd: BackEnd<Statistics, Model, Shared>;
}

/** The quality measures of some speech, which calibration takes beside a cosine. */
export interface Quality {
  readonly seconds: number;
  readonly band: Band;
  /** For adaptive S-norm: its mean cosine with the nearest background speakers, or 0. */
  readonly cohortMean: number;
}

export interface Embedding extends Quality {
  /** Of length 1. */
  readonly vector: Float32Array;
}

/** Where speech can be compared with speech, with nobody enrolled. */
export interface EmbeddingSpace<Statistics = unknown, Model = unknown> {
  /** Embeddings are comparable only within one id. */
  readonly id: string;
  /** The band that the speech was measured to have. */
  band(statistics: Statistics): Band;
  /**
   * Comparable with any other embedding of this space. Those `within: 'wide'` may be sharper, but
   * are comparable only with each other, by cosine: they are for clustering a wideband recording.
   */
  embed(statistics: Statistics, within?: Band): Embedding;
  /** An enrolled speaker, to be compared with speech of this band. */
  embedModel(model: Model, band: Band): Embedding;
  /**
   * The calibrated LLR that two embeddings with this cosine are of one person. `cohort` holds the
   * cosines of `test` with other people, where any are known, and makes the LLR surer.
   */
  llr(cosine: number, test: Quality, enrolled: Quality, cohort?: ArrayLike<number>): number;
}

/** A method that can compare strangers: `neural`, `ubm`, or one made from your own embedder. */
export interface EmbeddingMethod<Statistics = unknown, Model = unknown> extends Method<
  Statistics,
  Model
> {
  readonly space: EmbeddingSpace<Statistics, Model>;
}

export const isEmbeddingMethod = (method: Method): method is EmbeddingMethod => 'space' in method;
