import { writeFile } from 'node:fs/promises';
import type { Calibration } from '@whospoke/pipeline/training';
import { Matrix, solve } from 'ml-matrix';

export interface Example {
  readonly inputs: readonly number[];
  readonly isTarget: boolean;
}

/** An example as the fit sees it: a 1 for the bias and then standardised inputs, and its weight. */
interface Row extends Example {
  readonly share: number;
}

/** The share of the weight on targets. A small one fits best where names are given: the far end. */
const TARGET_PRIOR = 0.05;
const PRIOR_LOG_ODDS = Math.log(TARGET_PRIOR / (1 - TARGET_PRIOR));
/** Pulls the weights of standardised inputs towards 0, since few speakers lie behind many trials. */
const RIDGE = 1e-4;
const NEWTON_STEPS = 12;
/** A rise in the loss of less than this is rounding. */
const LOSS_TOLERANCE = 1e-9;

/** Fits `bias + weights · inputs` to the log-likelihood ratio of target against non-target. */
export function fitCalibration(examples: readonly Example[]): Calibration {
  const table = new Matrix(examples.map(({ inputs }) => [...inputs]));
  const means = table.mean('column');
  const spreads = table.standardDeviation('column').map((spread) => spread || 1);
  table.subRowVector(means).divRowVector(spreads);
  const targets = examples.filter(({ isTarget }) => isTarget).length;
  const rows = examples.map(({ isTarget }, index) => ({
    inputs: [1, ...table.getRow(index)],
    isTarget,
    share: isTarget ? TARGET_PRIOR / targets : (1 - TARGET_PRIOR) / (examples.length - targets),
  }));

  let fitted = new Array<number>(1 + means.length).fill(0);
  for (let step = 0; step < NEWTON_STEPS; step++) fitted = improved(fitted, rows);
  const weights = spreads.map((spread, i) => fitted[i + 1] / spread);
  return {
    bias: weights.reduce((bias, weight, i) => bias - weight * means[i], fitted[0]),
    weights,
  };
}

/** A step of Newton's method, halved until it helps. A whole one can overshoot without end. */
function improved(fitted: readonly number[], rows: readonly Row[]): number[] {
  const change = newtonChange(fitted, rows);
  const limit = lossOf(fitted, rows) + LOSS_TOLERANCE;
  for (let size = 1; size > 0; size /= 2) {
    const next = fitted.map((weight, i) => weight - size * change[i]);
    if (lossOf(next, rows) <= limit) return next;
  }
  throw new RangeError('Cannot calibrate on trials whose inputs are not finite.');
}

function newtonChange(fitted: readonly number[], rows: readonly Row[]): number[] {
  const gradient = fitted.map((weight, i) => (i > 0 ? RIDGE * weight : 0));
  const hessian = Matrix.eye(fitted.length, fitted.length, RIDGE).to2DArray();
  for (const { inputs, isTarget, share } of rows) {
    const probability = 1 / (1 + Math.exp(-logOddsOf(inputs, fitted)));
    for (let i = 0; i < fitted.length; i++) {
      gradient[i] += share * (probability - Number(isTarget)) * inputs[i];
      const curvature = share * probability * (1 - probability) * inputs[i];
      for (let j = 0; j < fitted.length; j++) hessian[i][j] += curvature * inputs[j];
    }
  }
  return solve(hessian, Matrix.columnVector(gradient)).to1DArray();
}

/** The weighted cross-entropy, and the ridge's penalty. */
function lossOf(fitted: readonly number[], rows: readonly Row[]): number {
  let loss = fitted.slice(1).reduce((sum, weight) => sum + (RIDGE * weight ** 2) / 2, 0);
  for (const { inputs, isTarget, share } of rows) {
    const against = (isTarget ? -1 : 1) * logOddsOf(inputs, fitted);
    loss += share * (Math.max(against, 0) + Math.log1p(Math.exp(-Math.abs(against))));
  }
  return loss;
}

const logOddsOf = (inputs: readonly number[], fitted: readonly number[]): number =>
  inputs.reduce((sum, value, i) => sum + value * fitted[i], PRIOR_LOG_ODDS);

const SIGNIFICANT_DIGITS = 5;

/** Writes fitted numbers as JSON, without the digits that mean nothing. */
export function saveFitted(file: URL, data: object): Promise<void> {
  const shorten = (_key: string, value: unknown): unknown =>
    typeof value === 'number' ? Number(value.toPrecision(SIGNIFICANT_DIGITS)) : value;
  return writeFile(file, JSON.stringify(data, shorten));
}
