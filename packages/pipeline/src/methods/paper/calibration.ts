// The papers have no rule for strangers. This one is a logistic regression per length of clip.
import { llrOf, type Calibration } from '../calibration.js';
import type { QualityMeasures } from './quality.js';

/** What is known of a speaker's enrolment speech, besides the model of it. */
export interface Profile {
  /** The score of that very speech against the model. */
  readonly ownScore: number;
  /** The log of its length in seconds. */
  readonly logSeconds: number;
  /** By how many nats a frame its channel is unlike any that the background has heard. */
  readonly mismatch: number;
  readonly measures: QualityMeasures;
}

interface Clip {
  readonly seconds: number;
  readonly measures: QualityMeasures;
}

/** What was learnt from clips with this many `seconds` of speech. */
export interface Level {
  readonly seconds: number;
  /** Nats taken off every LLR. These methods model the microphone too, and are too sure. */
  readonly margin: number;
  /** Fitted on the channels that the background has heard. */
  readonly matched: Calibration;
  /** Fitted on others too. It is far more cautious, so it serves only mismatched enrolments. */
  readonly mismatched: Calibration;
  /** How the quality measures of a person's clip differ from those of their enrolment. */
  readonly drift: {
    readonly mean: QualityMeasures;
    readonly precision: readonly QualityMeasures[];
    /** The squared Mahalanobis distance that hardly any of their clips exceed. */
    readonly limit: number;
  };
}

/** The mismatch at which its regression has fully taken over. */
const FULL_MISMATCH = 2;

/** What the regressions take. */
export function paperInputs(score: number, measures: QualityMeasures, profile: Profile): number[] {
  const { ownScore, logSeconds, mismatch } = profile;
  return [score, ownScore, logSeconds, mismatch, ...measures, ...profile.measures];
}

/**
 * The LLR, interpolated between `levels`, which run from the shortest clips to the longest. It
 * fades to 0 below the shortest, and grows no surer beyond the longest.
 */
export function paperLlr(
  score: number,
  clip: Clip,
  profile: Profile,
  levels: readonly Level[],
): number {
  const at = (level: Level): number => llrAt(level, score, clip.measures, profile) - level.margin;
  const next = levels.findIndex(({ seconds }) => seconds > clip.seconds);
  if (next < 0) return at(levels[levels.length - 1]);
  const longer = levels[next];
  if (next === 0) return (at(longer) * clip.seconds) / longer.seconds;
  const shorter = levels[next - 1];
  const share = (clip.seconds - shorter.seconds) / (longer.seconds - shorter.seconds);
  return (1 - share) * at(shorter) + share * at(longer);
}

/** The score at which a typical clip is as likely to be a stranger's as the speaker's. */
export function neutralScore(profile: Profile, levels: readonly Level[]): number {
  const level = levels[levels.length >> 1];
  const measures = profile.measures.map((value, i) => value + level.drift.mean[i]);
  const atZero = llrAt(level, 0, measures, profile);
  return atZero / (atZero - llrAt(level, 1, measures, profile));
}

function llrAt(
  { matched, mismatched, drift }: Level,
  score: number,
  measures: QualityMeasures,
  profile: Profile,
): number {
  const inputs = paperInputs(score, measures, profile);
  const share = Math.min(1, profile.mismatch / FULL_MISMATCH);
  const llr = (1 - share) * llrOf(matched, inputs) + share * llrOf(mismatched, inputs);

  // The regressions have seen only speech. A tone, a noise or music can score anything, but does not
  // vary as the enrolment did.
  const offset = measures.map((value, i) => value - profile.measures[i] - drift.mean[i]);
  let distance = 0;
  drift.precision.forEach((row, i) =>
    row.forEach((p, j) => (distance += offset[i] * p * offset[j])),
  );
  return distance > drift.limit ? Math.min(llr, (drift.limit - distance) / 2) : llr;
}
