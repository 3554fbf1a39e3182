import { DEFAULT_MIN_CONFIDENCE } from '@whospoke/pipeline';
import {
  confidences,
  paperLlr,
  type Level,
  paperInputs,
  type Calibration,
} from '@whospoke/pipeline/training';
import { covariance, inverse, Matrix } from 'ml-matrix';
import { fitCalibration } from '../training/logistic-regression.js';
import type { PaperTrial } from './trials.js';

/** The share of people's own clips whose drift in quality is within the limit. */
const DRIFT_COVERAGE = 0.98;

/** The share of held-out strangers that may get a name: about what ubm allows. */
const STRANGERS_NAMED = 0.02;
const MARGIN_STEP = 0.05;

/** One level of a calibration, from the trials of each clip of that length. */
export function fitLevel(seconds: number, clips: readonly PaperTrial[][]): Level {
  const trials = clips.flat();
  const level = {
    seconds,
    margin: 0,
    matched: fitWeights(trials.filter(({ isMatched }) => isMatched)),
    mismatched: fitWeights(trials),
    drift: fitDrift(trials.filter(({ isTarget }) => isTarget)),
  };
  return { ...level, margin: leastMargin(level, clips) };
}

/** With which few enough clips get a name among the others in their group, by default. */
function leastMargin(level: Level, clips: readonly PaperTrial[][]): number {
  const asStrangers = clips.map((trials) =>
    Float32Array.from(
      trials.filter(({ isTarget }) => !isTarget),
      (trial) => paperLlr(trial.score, trial, trial.profile, [level]),
    ),
  );
  for (let margin = 0; ; margin += MARGIN_STEP) {
    const named = asStrangers.filter(
      (ratios) =>
        Math.max(...confidences(ratios.map((ratio) => ratio - margin))) >= DEFAULT_MIN_CONFIDENCE,
    );
    if (named.length <= STRANGERS_NAMED * clips.length) return margin;
  }
}

function fitWeights(trials: readonly PaperTrial[]): Calibration {
  return fitCalibration(
    trials.map(({ isTarget, score, measures, profile }) => ({
      isTarget,
      inputs: paperInputs(score, measures, profile),
    })),
  );
}

function fitDrift(targets: readonly PaperTrial[]): Level['drift'] {
  const drifts = new Matrix(
    targets.map(({ measures, profile }) => measures.map((value, i) => value - profile.measures[i])),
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
