import { DEFAULT_MIN_CONFIDENCE } from '@whospoke/pipeline';
import { confidences, logRatioOf, type Level, type Weights } from '@whospoke/pipeline/training';
import { covariance, inverse, Matrix } from 'ml-matrix';
import { fitLogRatio } from '../logistic-regression.js';
import type { Trial } from './trials.js';

/** The share of people's own clips whose drift in texture is within the limit. */
const DRIFT_COVERAGE = 0.98;

/** The share of held-out strangers that may get a name: about what ubm allows. */
const STRANGERS_NAMED = 0.02;
const CAUTION_STEP = 0.05;

/** One level of a calibration, from the trials of each clip of that length. */
export function fitLevel(seconds: number, clips: readonly Trial[][]): Level {
  const trials = clips.flat();
  const level = {
    seconds,
    caution: 0,
    familiar: fitWeights(trials.filter(({ isFamiliar }) => isFamiliar)),
    foreign: fitWeights(trials),
    drift: fitDrift(trials.filter(({ isTarget }) => isTarget)),
  };
  return { ...level, caution: leastCaution(level, clips) };
}

/** With which few enough clips get a name among the others in their group, by default. */
function leastCaution(level: Level, clips: readonly Trial[][]): number {
  const asStrangers = clips.map((trials) =>
    Float32Array.from(
      trials.filter(({ isTarget }) => !isTarget),
      (trial) => logRatioOf(trial.score, trial, trial.profile, [level]),
    ),
  );
  for (let caution = 0; ; caution += CAUTION_STEP) {
    const named = asStrangers.filter(
      (ratios) =>
        Math.max(...confidences(ratios.map((ratio) => ratio - caution))) >= DEFAULT_MIN_CONFIDENCE,
    );
    if (named.length <= STRANGERS_NAMED * clips.length) return caution;
  }
}

function fitWeights(trials: readonly Trial[]): Weights {
  const { bias, weights } = fitLogRatio(
    trials.map(({ isTarget, score, texture, profile }) => ({
      isTarget,
      inputs: [
        score,
        profile.ownScore,
        profile.logSeconds,
        profile.foreignness,
        ...texture,
        ...profile.texture,
      ],
    })),
  );
  const [score, ownScore, logSeconds, foreignness, ...textures] = weights;
  const clipTexture = textures.slice(0, textures.length / 2);
  const profile = {
    ownScore,
    logSeconds,
    foreignness,
    texture: textures.slice(clipTexture.length),
  };
  return { bias, score, clipTexture, profile };
}

function fitDrift(targets: readonly Trial[]): Level['drift'] {
  const drifts = new Matrix(
    targets.map(({ texture, profile }) => texture.map((value, i) => value - profile.texture[i])),
  );
  const mean = drifts.mean('column');
  const precision = inverse(covariance(drifts));
  drifts.subRowVector(mean);
  const distances = drifts
    .mmul(precision)
    .mul(drifts)
    .sum('row')
    .sort((a, b) => a - b);
  const limit = distances[Math.floor(DRIFT_COVERAGE * distances.length)];
  return { mean, precision: precision.to2DArray(), limit };
}
