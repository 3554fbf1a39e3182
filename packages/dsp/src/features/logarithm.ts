const TABLE_BITS = 8;
const MANTISSA_BITS = 23;
const EXPONENT_BIAS = 127;
const REST_BITS = MANTISSA_BITS - TABLE_BITS;
const STEPS = 1 << TABLE_BITS;

const LOGS = new Float64Array(STEPS).map((_, step) => Math.log1p(step / STEPS));
const RECIPROCALS = new Float64Array(STEPS).map(
  (_, step) => 2 ** -MANTISSA_BITS / (1 + step / STEPS),
);

/** The bit patterns of `values`. Among numbers that are not negative, they sort as the numbers do. */
export function bitsOf(values: Float32Array): Int32Array {
  return new Int32Array(values.buffer, values.byteOffset, values.length);
}

/**
 * The natural logarithm of a positive, normal float32, from its bits: a table for the mantissa's
 * head and two terms of ln(1 + x) for the rest. Within 2e-8 of `Math.log`, and several times faster.
 */
export function logOfBits(bits: number): number {
  const step = (bits >> REST_BITS) & (STEPS - 1);
  const rest = (bits & ((1 << REST_BITS) - 1)) * RECIPROCALS[step];
  return ((bits >> MANTISSA_BITS) - EXPONENT_BIAS) * Math.LN2 + LOGS[step] + rest * (1 - rest / 2);
}
