export function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** Multiplies in place, and returns the vector. */
export function scale(vector: Float32Array, factor: number): Float32Array {
  for (let i = 0; i < vector.length; i++) vector[i] *= factor;
  return vector;
}

/** Scales to length 1 in place, and returns the vector. Zeros stay zeros. */
export function normalize(vector: Float32Array): Float32Array {
  return scale(vector, 1 / (Math.sqrt(dot(vector, vector)) || 1));
}
