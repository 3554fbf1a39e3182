// Arithmetic on band powers. Degrading them, and not samples, spares an FFT for every copy.
import { melFilters } from '@whospoke/dsp';
import { Random, dot, rowOf, zeros, type Matrix } from '@whospoke/models';
import { CENTERS_HZ, SPECTRUM } from '@whospoke/pipeline/training';

const FFT_SIZE = 512;
/** Neighbouring bins overlap under a padded Hann window: this many make one independent value. */
const BINS_PER_DEGREE = 2;

const filters = melFilters(SPECTRUM, FFT_SIZE);
/** Per band, its power under white noise. */
const WIDTHS = perBand((_hz, band) => rowOf(filters, band).reduce((sum, gain) => sum + gain));
/** Per band, the relative standard deviation of its power under steady noise. */
const SPREADS = perBand((_hz, band) => {
  const filter = rowOf(filters, band);
  return Math.min(1, Math.sqrt(BINS_PER_DEGREE * dot(filter, filter)) / WIDTHS[band]);
});

const tableSource = new Random(0);
const NORMALS = new Float32Array(2 ** 18).map(() => tableSource.normal());
/** Rows of the mean cosine, per band, of the angle between two unrelated sounds. */
const COSINES = NORMALS.map((normal, at) =>
  Math.max(-0.9, Math.min(0.9, Math.SQRT1_2 * SPREADS[at % SPECTRUM.bands] * normal)),
);
const COSINE_ROWS = COSINES.length / SPECTRUM.bands;

export function perBand(valueAt: (hz: number, band: number) => number): Float32Array {
  return Float32Array.from(CENTERS_HZ, valueAt);
}

export const fromDecibels = (decibels: number): number => 10 ** (decibels / 10);

export function filtered({ rows, columns, data }: Matrix, gains: Float32Array): Matrix {
  const result = new Float32Array(data.length);
  for (let at = 0; at < data.length;) {
    for (let band = 0; band < columns; band++, at++) result[at] = data[at] * gains[band];
  }
  return { rows, columns, data: result };
}

export function meanPower({ rows, data }: Matrix): number {
  let sum = 0;
  for (let at = 0; at < data.length; at++) sum += data[at];
  return sum / rows;
}

/** The expected band powers of noise with this density per band and this level per frame. */
export function noiseOf(density: Float32Array, levels: ArrayLike<number>): Matrix {
  const total = dot(density, WIDTHS);
  const shape = perBand((_hz, band) => (density[band] * WIDTHS[band]) / total);
  const noise = zeros(levels.length, shape.length);
  for (let row = 0; row < noise.rows; row++) rowOf(noise, row).fill(levels[row]);
  return filtered(noise, shape);
}

/** Expected band powers to those that a random sound really has: gamma, by Wilson and Hilferty. */
export function fluctuating({ rows, columns, data }: Matrix, random: Random): Matrix {
  const result = new Float32Array(data.length);
  for (let at = 0; at < data.length;) {
    const first = random.below(NORMALS.length - columns);
    for (let band = 0; band < columns; band++, at++) {
      const spread = SPREADS[band] / 3;
      const root = Math.max(0.1, 1 - spread * spread + spread * NORMALS[first + band]);
      result[at] = data[at] * root * root * root;
    }
  }
  return { rows, columns, data: result };
}

/** Two sounds at once. Their phases are random: |a + b|² = |a|² + |b|² + 2|a||b|·cos θ. */
export function mixed(
  { rows, columns, data: a }: Matrix,
  { data: b }: Matrix,
  random: Random,
): Matrix {
  const result = new Float32Array(a.length);
  for (let at = 0; at < a.length;) {
    const first = random.below(COSINE_ROWS) * columns;
    for (let band = 0; band < columns; band++, at++) {
      result[at] = a[at] + b[at] + 2 * Math.sqrt(a[at] * b[at]) * COSINES[first + band];
    }
  }
  return { rows, columns, data: result };
}
