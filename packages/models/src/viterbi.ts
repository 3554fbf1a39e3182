import { rowOf, type Matrix } from './matrix.js';
import { argmax } from './vectors.js';

/**
 * The best path through steps by states of log-likelihoods, where a change of state on entering
 * step `i` costs `switchPenalties[i]`, which is at least 0. A path then only ever leaves the best
 * state, so time is linear in the states.
 *
 * @example
 * const scores = { rows: 3, columns: 2, data: new Float32Array([5, 0, 0, 1, 5, 0]) };
 * viterbi(scores, [0, 2, 2]); // [0, 0, 0]
 */
export function viterbi(scores: Matrix, switchPenalties: ArrayLike<number>): number[] {
  const totals = new Float64Array(scores.columns);
  /** Per state, the step at which its best path entered it. */
  const entered = new Int32Array(scores.columns);
  /** Per step, the last run of the path that was best at the time. */
  const runs: { state: number; from: number }[] = [];
  for (let step = 0, best = 0; step < scores.rows; step++) {
    const afterSwitch = totals[best] - switchPenalties[step];
    rowOf(scores, step).forEach((score, state) => {
      if (totals[state] < afterSwitch) [totals[state], entered[state]] = [afterSwitch, step];
      totals[state] += score;
    });
    best = argmax(totals);
    runs.push({ state: best, from: entered[best] });
  }
  const path = new Array<number>(scores.rows);
  for (let to = scores.rows; to > 0; to = runs[to - 1].from) {
    path.fill(runs[to - 1].state, runs[to - 1].from, to);
  }
  return path;
}
