import { join } from '../join.js';
import type { Matrix, Stage } from '../stage.js';

/** Rows taken through a kernel at once: few enough to stay in the processor's cache. */
export const BLOCK_ROWS = 64;

export function zeroRows(rows: number, columns: number): Matrix {
  return { rows, columns, data: new Float32Array(rows * columns) };
}

/** A view of the rows from `start` up to `end`. */
export function rowRange({ rows, columns, data }: Matrix, start: number, end = rows): Matrix {
  return { rows: end - start, columns, data: data.subarray(start * columns, end * columns) };
}

/**
 * Copies matrices of equal width into one, top to bottom.
 *
 * @example
 * const frames = joinRows([stage.push(samples), stage.finish()]);
 */
export function joinRows(parts: readonly Matrix[]): Matrix {
  const rows = parts.reduce((count, part) => count + part.rows, 0);
  const joined = zeroRows(rows, parts.at(0)?.columns ?? 0);
  let filled = 0;
  for (const { data } of parts) {
    joined.data.set(data, filled);
    filled += data.length;
  }
  return joined;
}

/**
 * Chunks of audio end to end. A lone chunk is returned itself, not copied.
 *
 * @example
 * const samples = joinSamples([resampler.push(input), resampler.finish()]);
 */
export function joinSamples(chunks: readonly Float32Array[]): Float32Array {
  return join(Float32Array, chunks);
}

/**
 * The batch form of a stage: all the rows that it makes of one whole input.
 *
 * @example
 * const cepstra = runStage(new Mfcc(HC_GMM_FEATURES), samples);
 */
export function runStage<Input>(stage: Stage<Input, Matrix>, input: Input): Matrix {
  return joinRows([stage.push(input), stage.finish()]);
}
