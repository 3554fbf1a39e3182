// Arithmetic on band powers. Degrading them, and not samples, spares an FFT for every copy.
import { melFilters } from '@whospoke/dsp';
import { Random, dot, rowOf, zeros, type Matrix } from '@whospoke/models';
import { CENTERS_HZ, SPECTRUM } from '@whospoke/pipeline/ubm';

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
const NORMALS = new Float32Array(2 ** 20).map(() => tableSource.normal());

export function perBand(valueAt: (hz: number, band: number) => number): Float32Array {
  return Float32Array.from(CENTERS_HZ, valueAt);
}

export const fromDecibels = (decibels: number): number => 10 ** (decibels / 10);

export function between(random: Random, least: number, most: number): number {
  return least + (most - least) * random.uniform();
}

export function filtered(powers: Matrix, gains: Float32Array): Matrix {
  const { columns, data } = powers;
  const result = zeros(powers.rows, columns);
  for (let at = 0; at < data.length; at++) result.data[at] = data[at] * gains[at % columns];
  return result;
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
export function fluctuating(expected: Matrix, random: Random): Matrix {
  const { columns, data } = expected;
  const result = zeros(expected.rows, columns);
  for (let at = 0, next = random.below(NORMALS.length); at < data.length; at++, next++) {
    const spread = SPREADS[at % columns] / 3;
    const root = Math.max(0.1, 1 - spread * spread + spread * NORMALS[next % NORMALS.length]);
    result.data[at] = data[at] * root * root * root;
  }
  return result;
}

/** Two sounds at once. Their phases are random: |a + b|² = |a|² + |b|² + 2|a||b|·cos θ. */
export function mixed(a: Matrix, b: Matrix, random: Random): Matrix {
  const result = zeros(a.rows, a.columns);
  for (let at = 0, next = random.below(NORMALS.length); at < a.data.length; at++, next++) {
    const cosine = Math.SQRT1_2 * SPREADS[at % a.columns] * NORMALS[next % NORMALS.length];
    const crossed = 2 * Math.sqrt(a.data[at] * b.data[at]) * Math.max(-0.9, Math.min(0.9, cosine));
    result.data[at] = a.data[at] + b.data[at] + crossed;
  }
  return result;
}
