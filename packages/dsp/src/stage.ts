/** Samples per second of all audio after decoding. */
export const WORKING_RATE = 16_000;

/** One row per frame, row after row in `data`. */
export interface Matrix {
  readonly rows: number;
  readonly columns: number;
  readonly data: Float32Array;
}

/**
 * A streaming step. The outputs of every `push` and of `finish`, joined, do not depend on how the
 * input was cut. The caller owns what is returned, and may reuse what it pushed.
 */
export interface Stage<Input, Output> {
  push(input: Input): Output;
  finish(): Output;
}
