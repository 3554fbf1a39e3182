import { EigenvalueDecomposition, Matrix as DenseMatrix } from 'ml-matrix';
import { zeros } from '../matrix.js';
import type { CovarianceForm } from './covariance.js';
import { covarianceEntries, type FullGmm } from './gmm.js';

/**
 * Measured in units of the floors, a covariance's eigenvalues are raised to 1. That is the maximum
 * of the likelihood under the constraint, so EM still never lowers it, as adding a ridge could.
 */
export const FULL_COVARIANCE: CovarianceForm<FullGmm> = {
  name: 'full',
  floored({ weights, means, covariances: estimated }, floors) {
    const { rows, columns } = covarianceEntries('full', means.columns);
    const units = rows.map((i, entry) => Math.sqrt(floors[i] * floors[columns[entry]]));
    const covariances = zeros(means.rows, units.length);
    const precisions = zeros(means.rows, units.length);
    const logDeterminants = weights.map((_weight, k) => {
      const offset = k * units.length;
      const scaled = new DenseMatrix(means.columns, means.columns);
      units.forEach((unit, entry) => {
        const value = estimated[offset + entry] / unit;
        scaled.set(rows[entry], columns[entry], value).set(columns[entry], rows[entry], value);
      });
      const decomposition = new EigenvalueDecomposition(scaled, { assumeSymmetric: true });
      const values = decomposition.realEigenvalues.map((value) => Math.max(value, 1));
      const vectors = decomposition.eigenvectorMatrix.to2DArray();
      units.forEach((unit, entry) => {
        let covariance = 0;
        let precision = 0;
        for (let axis = 0; axis < values.length; axis++) {
          const share = vectors[rows[entry]][axis] * vectors[columns[entry]][axis];
          covariance += share * values[axis];
          precision += share / values[axis];
        }
        covariances.data[offset + entry] = covariance * unit;
        precisions.data[offset + entry] = precision / unit;
      });
      return values.reduce((sum, value, i) => sum + Math.log(value * floors[i]), 0);
    });
    return { covariance: 'full', weights, means, covariances, precisions, logDeterminants };
  },
};
