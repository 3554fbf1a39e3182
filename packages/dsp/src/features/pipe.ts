import type { Matrix, Stage } from '../stage.js';

/** Two stages as one. `join` puts outputs of the second end to end. */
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
