import { claimLlrs } from '../identification/decision.js';
import type { ScoredAudio } from '../identification/candidates.js';
import type { Comparison, Scores } from '../methods/method.js';

/** A clip's scores as plain data, for threads. */
export interface Judged extends ScoredAudio<Scores> {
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
  const llrs = claimLlrs(scores.llrs);
  const ofStranger = claimLlrs(asStranger.llrs);
  llrs.set(ofStranger.subarray(0, speaker));
  llrs.set(ofStranger.subarray(speaker), speaker + 1);
  return { speechSeconds, scores: { scores: scores.scores, llrs } };
}

/** Each candidate as if in a store of their own, since a trial must not learn from other trials. */
export function judgedSingly({ speechSeconds, scores }: ScoredAudio): Judged {
  if (!scores) return { speechSeconds };
  const llrs = scores.llrs.map((_logRatio, place) => among(scores, [place]).llrs[0]);
  return { speechSeconds, scores: { scores: scores.scores, llrs } };
}

function among(all: Comparison, places: readonly number[]): Scores {
  const pick = (values: Float32Array): Float32Array =>
    new Float32Array(places.map((i) => values[i]));
  return {
    scores: pick(all.scores),
    llrs: all.llrsAmong(places),
  };
}
