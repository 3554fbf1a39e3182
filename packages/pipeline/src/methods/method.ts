import type { FlaggedFrames, Matrix, Stage } from '@whospoke/dsp';

/** One person's recordings, as samples at the working rate. */
export type Recordings = readonly Float32Array[];

/** What a stretch of one person's speech says about each candidate, in the order of the models. */
export interface Scores {
  /** Higher is more alike. Comparable from clip to clip. */
  readonly scores: Float32Array;
  /** Calibrated ln p(speech | candidate) / p(speech | a stranger). */
  readonly logRatios: Float32Array;
  /** Where a log ratio depends on the other candidates: what they would be with only these. */
  logRatiosAmong?(places: readonly number[]): Float32Array;
}

/** Sums up one person's speech in constant memory. */
export interface Tally {
  /** `speech` holds speech frames only. */
  add(speech: Matrix): void;
  /** The verdict on everything added so far. More may be added afterwards. */
  scores(): Scores;
}

/** Compares speech with a fixed list of candidates. */
export interface Scorer {
  tally(): Tally;
  /**
   * Per candidate, the log-likelihood of a few speech frames against a voice in general. Unlike a
   * tally's scores it adds up over time, which is what a tracker needs to find changes of speaker.
   */
  evidence(speech: Matrix): Float32Array;
}

/** Seconds of one person's speech to a unit vector. The nearer two are, the more alike. */
export type Embedder = (speech: Matrix) => Float32Array;

/**
 * A way to recognise speakers. `Model` and `Shared` are plain data (objects, arrays, numbers and
 * typed arrays), so that a store can cache them.
 */
export interface Method<Model = unknown, Shared = unknown> {
  readonly name: string;
  /** Changes whenever cached models must be rebuilt: new settings, code or background model. */
  readonly key: string;
  /** Frame `i` stands for the time from `i * frameSeconds` to `(i + 1) * frameSeconds`. */
  readonly frameSeconds: number;
  /** Where the method prescribes it: a tracker decides once per this many frames. */
  readonly framesPerDecision?: number;
  /** Starts a stream from samples at the working rate to frames. */
  listen(): Stage<Float32Array, FlaggedFrames>;
  /** Learns what all speakers' models have in common, for the methods that have such a part. */
  trainShared?(speakers: AsyncIterable<Recordings>): Promise<Shared>;
  train(recordings: Recordings, shared: Shared): Model;
  scorer(models: readonly Model[], shared: Shared): Scorer;
  /** Where the features are not cepstra already: about 20 of them per frame. */
  cepstra?(features: Matrix): Matrix;
  /** Where the method can compare strangers: an embedder for the recording that has this speech. */
  embedder?(speech: Matrix): Embedder;
}
