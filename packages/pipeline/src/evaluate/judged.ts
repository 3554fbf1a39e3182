import { claimRatios } from '../identification/claim.js';
import type { ScoredAudio } from '../identification/score.js';
import type { Scores } from '../methods/method.js';

/** A clip's scores as plain data, for threads. */
export interface Judged extends ScoredAudio {
  /** Against everyone but the clip's own speaker. */
  readonly asStranger?: Scores;
}

/** A clip of `speaker`, in a store of all the candidates. */
export function judgedAmongAll({ speechSeconds, scores }: ScoredAudio, speaker: number): Judged {
  if (!scores) return { speechSeconds };
  const everyone = [...scores.scores.keys()];
  const others = everyone.filter((place) => place !== speaker);
  return { speechSeconds, scores: among(scores, everyone), asStranger: among(scores, others) };
}

/** What `verify` makes of each claim on a clip of `speaker`. A false claim comes from a stranger. */
export function judgedAsClaims(
  { speechSeconds, scores, asStranger }: Judged,
  speaker: number,
): Judged {
  if (!scores || !asStranger) return { speechSeconds };
  const logRatios = claimRatios(scores.logRatios);
  const ofStranger = claimRatios(asStranger.logRatios);
  logRatios.set(ofStranger.subarray(0, speaker));
  logRatios.set(ofStranger.subarray(speaker), speaker + 1);
  return { speechSeconds, scores: { scores: scores.scores, logRatios } };
}

/** Each candidate as if in a store of their own, since a trial must not learn from other trials. */
export function judgedSingly({ speechSeconds, scores }: ScoredAudio): Judged {
  if (!scores) return { speechSeconds };
  const logRatios = scores.logRatios.map((_logRatio, place) => among(scores, [place]).logRatios[0]);
  return { speechSeconds, scores: { scores: scores.scores, logRatios } };
}

function among(all: Scores, places: readonly number[]): Scores {
  const pick = (values: Float32Array): Float32Array =>
    new Float32Array(places.map((i) => values[i]));
  return {
    scores: pick(all.scores),
    logRatios: all.logRatiosAmong?.(places) ?? pick(all.logRatios),
  };
}
