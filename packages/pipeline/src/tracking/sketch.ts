import { columnMoments, multiply, rowOf, stackRows, zeros, type Matrix } from '@whospoke/models';
import { addTo, dot, scaleTo } from './vectors.js';

/** The leading features that are used. A sketch grows with their square. */
const MAX_FEATURES = 24;
/** A voice moves the features' mean more reliably than their covariance. */
const MEAN_WEIGHT = 2;
/** Added to each variance, as a share of it, so that a constant signal can be whitened too. */
const RIDGE = 1e-3;

/** The leading features, less their mean and uncorrelated, with unit variance. */
function whitened(frames: Matrix): Matrix {
  const size = Math.min(MAX_FEATURES, frames.columns);
  const { mean } = columnMoments(frames);
  const centered = zeros(frames.rows, size);
  for (let row = 0; row < frames.rows; row++) {
    for (let i = 0; i < size; i++) {
      centered.data[row * size + i] = frames.data[row * frames.columns + i] - mean[i];
    }
  }
  const covariance = multiply(centered, centered, { transposeLeft: true });
  covariance.data.forEach((sum, at) => {
    covariance.data[at] = (at % (size + 1) === 0 ? sum * (1 + RIDGE) + 1e-6 : sum) / frames.rows;
  });
  // Gram-Schmidt, with the covariance as the inner product.
  const basis = zeros(size, size);
  for (let i = 0; i < size; i++) {
    const [vector, column] = [rowOf(basis, i), rowOf(covariance, i)];
    let variance = column[i];
    vector[i] = 1;
    for (let j = 0; j < i; j++) {
      const overlap = dot(rowOf(basis, j), column);
      addTo(vector, rowOf(basis, j), -overlap);
      variance -= overlap * overlap;
    }
    vector.forEach((value, j) => (vector[j] = value / Math.sqrt(variance)));
  }
  return multiply(centered, basis, { transposeRight: true });
}

/**
 * One row per stretch of speech: how its mean and covariance depart from those of all the
 * stretches together. What they share, such as the room and the microphone, drops out, and the
 * sketches of one voice point the same way. A sketch's squared length is its number of frames.
 */
export function sketchesOf(stretches: readonly Matrix[]): Matrix {
  const { columns: size, data } = whitened(stackRows(stretches));
  const sketches = zeros(stretches.length, size + (size * (size + 1)) / 2);
  let frame = 0;
  stretches.forEach(({ rows }, index) => {
    const sketch = rowOf(sketches, index);
    for (const end = frame + rows * size; frame < end; frame += size) {
      for (let i = 0, at = 0; i < size; i++) {
        const x = data[frame + i];
        sketch[at++] += MEAN_WEIGHT * x;
        sketch[at++] += Math.SQRT1_2 * (x * x - 1);
        for (let j = 0; j < i; j++) sketch[at++] += x * data[frame + j];
      }
    }
    scaleTo(sketch, Math.sqrt(rows));
  });
  return sketches;
}
