import { covariance, inverse, Matrix } from 'ml-matrix';
import { fitLogRatio } from '../logistic-regression.js';
import type { Trial } from './trials.js';

/** The share of people's own clips whose drift in texture is within the limit. */
const DRIFT_COVERAGE = 0.98;

/** One level of a calibration, as methods/paper/calibration.ts reads it. */
export function fitLevel(seconds: number, trials: readonly Trial[]): object {
  return {
    seconds,
    familiar: fitWeights(trials.filter(({ isFamiliar }) => isFamiliar)),
    foreign: fitWeights(trials),
    drift: fitDrift(trials.filter(({ isTarget }) => isTarget)),
  };
}

function fitWeights(trials: readonly Trial[]): object {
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

function fitDrift(targets: readonly Trial[]): object {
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
