import { rowOf, type Matrix } from '@whospoke/models';
import type { Step } from './steps.js';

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

  /** `inertia` weighs the prior against the scores: it is what one nat is worth in their unit. */
  push({ changeChance }: Step, stepScores: Float32Array, inertia: number): void {
    const { scores, entered, history } = this;
    const step = this.forgotten + history.length;
    const afterChange = scores[history.at(-1)?.state ?? 0] + inertia * Math.log(changeChance);
    let best = 0;
    for (let state = 0; state < scores.length; state++) {
      if (scores[state] < afterChange) {
        scores[state] = afterChange;
        entered[state] = step;
      }
      scores[state] += stepScores[state];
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

/** The best state for each step, given steps by states of scores. */
export function decode(steps: readonly Step[], scores: Matrix, inertia: number): number[] {
  const chain = new Chain(scores.columns);
  steps.forEach((step, index) => chain.push(step, rowOf(scores, index), inertia));
  return chain.path().flatMap(({ state, from, to }) => new Array<number>(to - from).fill(state));
}
