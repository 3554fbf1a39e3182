import { Matrix, solve } from 'ml-matrix';

export interface Example {
  readonly inputs: readonly number[];
  readonly isTarget: boolean;
}

/** The share of the weight on targets. A small one fits best where names are given: the far end. */
const TARGET_PRIOR = 0.05;
/** Pulls the weights of standardised inputs towards 0, since few speakers lie behind many trials. */
const RIDGE = 1e-4;
const NEWTON_STEPS = 12;

/** Fits `bias + weights · inputs` to the log-likelihood ratio of target against non-target. */
export function fitLogRatio(examples: readonly Example[]): { bias: number; weights: number[] } {
  const table = new Matrix(examples.map(({ inputs }) => [...inputs]));
  const means = table.mean('column');
  const spreads = table.standardDeviation('column').map((spread) => spread || 1);
  const rows = table
    .subRowVector(means)
    .divRowVector(spreads)
    .to2DArray()
    .map((row) => [1, ...row]);
  const targets = examples.filter(({ isTarget }) => isTarget).length;
  const size = rows[0].length;
  const priorLogOdds = Math.log(TARGET_PRIOR / (1 - TARGET_PRIOR));

  let fitted = new Array<number>(size).fill(0);
  for (let step = 0; step < NEWTON_STEPS; step++) {
    const gradient = fitted.map((weight, i) => (i > 0 ? RIDGE * weight : 0));
    const hessian = Matrix.eye(size, size, RIDGE).to2DArray();
    examples.forEach(({ isTarget }, index) => {
      const row = rows[index];
      const share = isTarget
        ? TARGET_PRIOR / targets
        : (1 - TARGET_PRIOR) / (rows.length - targets);
      const logOdds = row.reduce((sum, value, i) => sum + value * fitted[i], priorLogOdds);
      const probability = 1 / (1 + Math.exp(-logOdds));
      for (let i = 0; i < size; i++) {
        gradient[i] += share * (probability - Number(isTarget)) * row[i];
        const curvature = share * probability * (1 - probability) * row[i];
        for (let j = 0; j < size; j++) hessian[i][j] += curvature * row[j];
      }
    });
    const change = solve(hessian, Matrix.columnVector(gradient)).to1DArray();
    fitted = fitted.map((weight, i) => weight - change[i]);
  }
  const weights = spreads.map((spread, i) => fitted[i + 1] / spread);
  return {
    bias: weights.reduce((bias, weight, i) => bias - weight * means[i], fitted[0]),
    weights,
  };
}
