import { WORKING_RATE } from '@whospoke/dsp';

/** Seeded white noise, uniform between ±amplitude. */
export function noise(length: number, amplitude = 0.1, seed = 1) {
  let state = seed;
  return new Float32Array(length).map(() => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return (amplitude * state) / 2 ** 31;
  });
}

export const tone = (length: number, hz: number, amplitude = 0.1) =>
  new Float32Array(length).map(
    (_, n) => amplitude * Math.sin((2 * Math.PI * hz * n) / WORKING_RATE),
  );

export const mix = (a: Float32Array, b: Float32Array) => a.map((sample, n) => sample + b[n]);

export function largestDifference(a: ArrayLike<number>, b: ArrayLike<number>) {
  if (a.length !== b.length) throw new Error(`${a.length} values against ${b.length}`);
  return Array.from(a).reduce((most, value, i) => Math.max(most, Math.abs(value - b[i])), 0);
}

/** A vowel-like buzz with gliding pitch, in four syllables a second. It starts mid-syllable. */
export function syllables(length: number, amplitude = 0.1) {
  let phase = 0;
  return new Float32Array(length).map((_, n) => {
    const seconds = n / WORKING_RATE;
    phase += (120 + 20 * Math.sin(5 * seconds)) / WORKING_RATE;
    return 2 * amplitude * ((phase % 1) - 0.5) * Math.cos(4 * Math.PI * seconds) ** 2;
  });
}

export const concat = (...parts: Float32Array[]) =>
  Float32Array.from(parts.flatMap((part) => [...part]));

export const mean = (values: ArrayLike<number>) =>
  Array.from(values).reduce((a, b) => a + b) / values.length;
