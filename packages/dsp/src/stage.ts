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

/**
 * Two stages as one. `join` puts outputs of the second end to end.
 *
 * @example
 * const stage = new Pipe(new Fbank(), new Deltas(KALDI_FBANK.bands), joinRows);
 */
export class Pipe<Input, Output> implements Stage<Input, Output> {
  constructor(
    private readonly first: Stage<Input, Matrix>,
    private readonly second: Stage<Matrix, Output>,
    private readonly join: (parts: readonly Output[]) => Output,
  ) {}

  push(input: Input): Output {
    return this.second.push(this.first.push(input));
  }

  finish(): Output {
    return this.join([this.second.push(this.first.finish()), this.second.finish()]);
  }
}
