import { checkColumns, zeros, type Matrix } from '../matrix.js';
import { covarianceEntries, type Gmm } from './gmm.js';

const LOG_TWO_PI = Math.log(2 * Math.PI);

/** The mean of the mixtures' means: an origin amid the data that they describe. */
export function centerOf(gmms: readonly Gmm[]): Float32Array {
  const center = new Float64Array(gmms[0].means.columns);
  for (const { weights, means } of gmms) {
    checkColumns(means, center.length);
    for (let k = 0, at = 0; k < weights.length; k++) {
      for (let i = 0; i < center.length; i++) {
        center[i] += (weights[k] * means.data[at++]) / gmms.length;
      }
    }
  }
  return new Float32Array(center);
}

/**
 * Per component, ln(weight · N(frame)) as a polynomial in x = frame − origin. With m = mean − origin
 * and precision P: ln weight − ½(d ln 2π + ln |V| + mᵀPm) + (Pm)ᵀx − ½ xᵀPx.
 */
export function logDensityCoefficients(gmm: Gmm, origin: Float32Array): Matrix {
  const dimensions = origin.length;
  const { rows, columns } = covarianceEntries(gmm.covariance, dimensions);
  const coefficients = zeros(gmm.weights.length, 1 + dimensions + rows.length);
  const row = new Float64Array(coefficients.columns);
  for (let k = 0; k < coefficients.rows; k++) {
    const logDeterminant = logDeterminantOf(gmm, k);
    row.fill(0);
    row[0] = Math.log(gmm.weights[k]) - (dimensions * LOG_TWO_PI + logDeterminant) / 2;
    for (let entry = 0; entry < rows.length; entry++) {
      const i = rows[entry];
      const j = columns[entry];
      const at = k * rows.length + entry;
      const precision =
        gmm.covariance === 'full' ? gmm.precisions.data[at] : 1 / gmm.variances.data[at];
      // The term is c·(x[i] − m[i])·(x[j] − m[j]). An entry off the diagonal stands for two.
      const c = i === j ? -precision / 2 : -precision;
      const mi = gmm.means.data[k * dimensions + i] - origin[i];
      const mj = gmm.means.data[k * dimensions + j] - origin[j];
      row[0] += c * mi * mj;
      row[1 + i] -= c * mj;
      row[1 + j] -= c * mi;
      row[1 + dimensions + entry] = c;
    }
    coefficients.data.set(row, k * row.length);
  }
  return coefficients;
}

function logDeterminantOf(gmm: Gmm, component: number): number {
  if (gmm.covariance === 'full') return gmm.logDeterminants[component];
  const { columns, data } = gmm.variances;
  let sum = 0;
  for (let i = 0; i < columns; i++) sum += Math.log(data[component * columns + i]);
  return sum;
}
