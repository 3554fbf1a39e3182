import { Mixture, type Matrix } from '@whospoke/models';
import stored from './background.json' with { type: 'json' };

/** A voice in general: a mixture over many people's speech, which scores are measured against. */
export const BACKGROUND = {
  covariance: 'diagonal',
  weights: new Float32Array(stored.weights),
  means: perComponent(stored.means),
  variances: perComponent(stored.variances),
} as const;

export const backgroundMixture = new Mixture(BACKGROUND);

/** Differs for every background. */
export const BACKGROUND_ID: string = stored.id;

function perComponent(values: readonly number[]): Matrix {
  const rows = stored.weights.length;
  return { rows, columns: values.length / rows, data: new Float32Array(values) };
}
