/**
 * The dot product. It adds four at a time, so that few additions wait for the one before.
 *
 * @example
 * const length = Math.sqrt(dot(vector, vector));
 */
export function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  let i = 0;
  for (; i + 3 < a.length; i += 4) {
    sum += a[i] * b[i] + a[i + 1] * b[i + 1] + (a[i + 2] * b[i + 2] + a[i + 3] * b[i + 3]);
  }
  for (; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/**
 * Adds `vector`, times `weight`, in place.
 *
 * @example
 * addTo(mean, vector, 1 / count);
 */
export function addTo(sum: Float32Array, vector: Float32Array, weight: number = 1): void {
  for (let i = 0; i < sum.length; i++) sum[i] += weight * vector[i];
}

/**
 * Multiplies in place, and returns the vector.
 *
 * @example
 * const half = scale(vector.slice(), 0.5);
 */
export function scale(vector: Float32Array, factor: number): Float32Array {
  for (let i = 0; i < vector.length; i++) vector[i] *= factor;
  return vector;
}

/**
 * Scales to length 1 in place, and returns the vector. Zeros stay zeros.
 *
 * @example
 * const cosine = dot(normalize(a), normalize(b));
 */
export function normalize(vector: Float32Array): Float32Array {
  return scale(vector, 1 / (Math.sqrt(dot(vector, vector)) || 1));
}

/**
 * The index of the first greatest value.
 *
 * @example
 * argmax([1, 3, 3]); // 1
 */
export function argmax(values: ArrayLike<number>): number {
  let best = 0;
  for (let i = 1; i < values.length; i++) if (values[i] > values[best]) best = i;
  return best;
}
