import {
  addTo,
  columnMoments,
  dot,
  multiply,
  normalize,
  scale,
  rowOf,
  stackRows,
  zeros,
  type Matrix,
} from '@whospoke/models';

/** A voice moves the features' mean more reliably than their covariance. */
const MEAN_WEIGHT = 2;
/** Added to each variance, as a share of it, so that a constant signal can be whitened too. */
const RIDGE = 1e-3;

/** The frames less their mean, uncorrelated and with unit variance. */
function whitened(frames: Matrix): Matrix {
  const { columns: size, data } = frames;
  const { mean } = columnMoments(frames);
  const centered = zeros(frames.rows, size);
  for (let at = 0; at < data.length; at++) centered.data[at] = data[at] - mean[at % size];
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
    scale(vector, 1 / Math.sqrt(variance));
  }
  return multiply(centered, basis, { transposeRight: true });
}

/**
 * One row per stretch of cepstra: how its mean and covariance depart from those of all the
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
    scale(normalize(sketch), Math.sqrt(rows));
  });
  return sketches;
}
