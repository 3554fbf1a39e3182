import { type DiagonalGmm, type Matrix } from '@whospoke/models';
import stored from './background.json' with { type: 'json' };

/** A voice in general: a mixture over many people's speech, which scores are measured against. */
export const BACKGROUND: DiagonalGmm = {
  covariance: 'diagonal',
  weights: new Float32Array(stored.weights),
  means: perComponent(stored.means),
  variances: perComponent(stored.variances),
};

function perComponent(values: readonly number[]): Matrix {
  const rows = stored.weights.length;
  return { rows, columns: values.length / rows, data: new Float32Array(values) };
}
