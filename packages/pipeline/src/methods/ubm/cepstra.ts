import { Cepstrum } from '@whospoke/dsp';
import { zeros, type Matrix } from '@whospoke/models';
import { SPECTRUM } from './bands.js';

const COEFFICIENTS = 24;

/** MFCCs but for their scale, since the logarithm of a root is a fraction of the power's. */
export function cepstraOf({ rows, columns, data }: Matrix): Matrix {
  const { bands } = SPECTRUM;
  const roots = zeros(rows, bands);
  for (let row = 0; row < rows; row++) {
    roots.data.set(data.subarray(row * columns, row * columns + bands), row * bands);
  }
  return new Cepstrum({ bands, coefficients: COEFFICIENTS }).push(roots);
}
