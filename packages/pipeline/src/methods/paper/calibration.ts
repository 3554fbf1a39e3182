import type { Texture } from './texture.js';

/** What is known of a speaker's enrolment speech, besides the model of it. */
export interface Profile {
  /** The score of that very speech against the model. */
  readonly ownScore: number;
  /** The log of its length in seconds. */
  readonly logSeconds: number;
  /** By how many nats a frame its set-up is unlike any that the background has heard. */
  readonly foreignness: number;
  readonly texture: Texture;
}

export interface Clip {
  readonly seconds: number;
  readonly texture: Texture;
}

/** Of a logistic regression. */
export interface Weights {
  readonly bias: number;
  readonly score: number;
  readonly clipTexture: Texture;
  readonly profile: Profile;
}

/** What was learnt from clips with this many `seconds` of speech. */
export interface Level {
  readonly seconds: number;
  /** Nats taken off every log ratio. These methods model the microphone too, and are too sure. */
  readonly caution: number;
  /** Fitted on the set-ups that the background has heard. */
  readonly familiar: Weights;
  /** Fitted on others too. It is far more cautious, so it serves only foreign enrolments. */
  readonly foreign: Weights;
  /** How the texture of a person's clip differs from that of their enrolment. */
  readonly drift: {
    readonly mean: Texture;
    readonly precision: readonly Texture[];
    /** The squared Mahalanobis distance that hardly any of their clips exceed. */
    readonly limit: number;
  };
}

/** Levels from the shortest clips to the longest. */
export type Calibration = readonly Level[];

/** The foreignness at which the foreign regression has fully taken over. */
const WHOLLY_FOREIGN = 2;

/**
 * ln p(clip | the speaker) / p(clip | a stranger), interpolated between clip lengths. It fades to
 * 0 below the shortest, and grows no surer beyond the longest.
 */
export function logRatioOf(
  score: number,
  clip: Clip,
  profile: Profile,
  calibration: Calibration,
): number {
  const at = (level: Level): number =>
    logRatioAt(level, score, clip.texture, profile) - level.caution;
  const next = calibration.findIndex(({ seconds }) => seconds > clip.seconds);
  if (next < 0) return at(calibration[calibration.length - 1]);
  const longer = calibration[next];
  if (next === 0) return (at(longer) * clip.seconds) / longer.seconds;
  const shorter = calibration[next - 1];
  const share = (clip.seconds - shorter.seconds) / (longer.seconds - shorter.seconds);
  return (1 - share) * at(shorter) + share * at(longer);
}

/** The score at which a typical clip is as likely to be a stranger's as the speaker's. */
export function neutralScore(profile: Profile, calibration: Calibration): number {
  const level = calibration[calibration.length >> 1];
  const texture = profile.texture.map((value, i) => value + level.drift.mean[i]);
  const atZero = logRatioAt(level, 0, texture, profile);
  return atZero / (atZero - logRatioAt(level, 1, texture, profile));
}

function logRatioAt(
  { familiar, foreign, drift }: Level,
  score: number,
  texture: Texture,
  profile: Profile,
): number {
  const share = Math.min(1, profile.foreignness / WHOLLY_FOREIGN);
  const logRatio =
    (1 - share) * predict(familiar, score, texture, profile) +
    share * predict(foreign, score, texture, profile);

  // The regressions have seen only speech. A tone, a noise or music can score anything, but does not
  // vary as the enrolment did.
  const offset = texture.map((value, i) => value - profile.texture[i] - drift.mean[i]);
  const distance = drift.precision.reduce((sum, row, i) => sum + offset[i] * dot(row, offset), 0);
  return distance > drift.limit ? Math.min(logRatio, (drift.limit - distance) / 2) : logRatio;
}

function predict(weights: Weights, score: number, texture: Texture, profile: Profile): number {
  return (
    weights.bias +
    weights.score * score +
    dot(weights.clipTexture, texture) +
    weights.profile.ownScore * profile.ownScore +
    weights.profile.logSeconds * profile.logSeconds +
    weights.profile.foreignness * profile.foreignness +
    dot(weights.profile.texture, profile.texture)
  );
}

function dot(a: readonly number[], b: readonly number[]): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}
