import type { Scores } from '../methods/method.js';
import type { ScoredAudio } from '../recognition/score.js';

/** A clip's scores, and what they would be against fewer candidates. Plain data, for threads. */
export interface Judged extends ScoredAudio {
  /** Each candidate's log ratio as the only one, which is how `verify` meets them. */
  readonly alone?: Float32Array;
  /** Against everyone but the clip's own speaker. */
  readonly asStranger?: Scores;
}

export function judged({ speechSeconds, scores: all }: ScoredAudio, speaker?: number): Judged {
  if (!all) return { speechSeconds };
  const among = (places: readonly number[]): Scores => {
    const pick = (values: Float32Array): Float32Array =>
      new Float32Array(places.map((i) => values[i]));
    return {
      scores: pick(all.scores),
      logRatios: all.logRatiosAmong?.(places) ?? pick(all.logRatios),
    };
  };
  const everyone = [...all.scores.keys()];
  return {
    speechSeconds,
    scores: { scores: all.scores, logRatios: all.logRatios },
    alone: all.logRatios.map((_logRatio, place) => among([place]).logRatios[0]),
    asStranger: speaker === undefined ? undefined : among(everyone.filter((i) => i !== speaker)),
  };
}
