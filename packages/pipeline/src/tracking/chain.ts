import { rowOf, type Matrix } from '@whospoke/models';
import type { Step } from './steps.js';

/** A change of speaker is likelier in a pause, so it costs only this share there. */
const PAUSE_DISCOUNT = 0.4;

/** Steps `from` up to `to`, all in one state. */
export interface Run {
  readonly state: number;
  readonly from: number;
  readonly to: number;
}

/**
 * Viterbi decoding of a Markov chain in which every change of state costs the same. A path then
 * only ever leaves the best state, so a step takes time linear in the states, and two numbers
 * of history.
 */
export class Chain {
  private readonly scores: Float64Array;
  /** Per state, the step at which its best path entered it. */
  private readonly entered: Float64Array;
  /** Per step since `forgotten`, the last run of the path that was best at the time. */
  private readonly history: Run[] = [];
  private forgotten = 0;

  constructor(states: number) {
    this.scores = new Float64Array(states);
    this.entered = new Float64Array(states);
  }

  push({ afterPause }: Step, logLikelihoods: Float32Array, changeCost: number): void {
    const { scores, entered, history } = this;
    const step = this.forgotten + history.length;
    const afterChange =
      scores[history.at(-1)?.state ?? 0] - changeCost * (afterPause ? PAUSE_DISCOUNT : 1);
    let best = 0;
    for (let state = 0; state < scores.length; state++) {
      if (scores[state] < afterChange) {
        scores[state] = afterChange;
        entered[state] = step;
      }
      scores[state] += logLikelihoods[state];
      if (scores[state] > scores[best]) best = state;
    }
    history.push({ state: best, from: entered[best], to: step + 1 });
  }

  /** The best path through the steps not yet forgotten. Its first run may begin before them. */
  path(): Run[] {
    const runs: Run[] = [];
    for (let to = this.forgotten + this.history.length; to > this.forgotten;) {
      const run = this.history[to - 1 - this.forgotten];
      runs.push(run);
      to = run.from;
    }
    return runs.reverse();
  }

  /** Drops the history of the steps before this one. The latest step always stays. */
  forget(step: number): void {
    const count = Math.min(step - this.forgotten, this.history.length - 1);
    this.forgotten += this.history.splice(0, count).length;
  }
}

/** The best state for each step, given steps by states of log-likelihoods. */
export function decode(steps: readonly Step[], scores: Matrix, changeCost: number): number[] {
  const chain = new Chain(scores.columns);
  steps.forEach((step, index) => chain.push(step, rowOf(scores, index), changeCost));
  return chain.path().flatMap(({ state, from, to }) => new Array<number>(to - from).fill(state));
}
