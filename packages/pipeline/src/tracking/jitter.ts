import { rowOf, type Matrix } from '@whospoke/models';
import type { Step } from './steps.js';

/** The estimate follows a change of room or microphone over about this much speech. */
const MEMORY_SECONDS = 60;

/**
 * Measures how much the differences between states' scores per second jump from step to step.
 * Costs stated in this unit suit every method, whatever the scale of its scores and its steps.
 */
export class Jitter {
  /** A mean of deviations. Real changes of speaker would swell a mean of variances. */
  size = 0;
  private seconds = 0;
  private previous?: { readonly scores: Float32Array; readonly seconds: number };

  add({ seconds }: Step, scores: Float32Array): void {
    const { previous } = this;
    this.previous = { scores, seconds };
    if (!previous || scores.length < 2) return;
    let [sum, squares] = [0, 0];
    for (let state = 0; state < scores.length; state++) {
      const jump = scores[state] / seconds - previous.scores[state] / previous.seconds;
      sum += jump;
      squares += jump * jump;
    }
    const variance = Math.max(0, squares - (sum * sum) / scores.length) / (scores.length - 1);
    const weight = Math.min(seconds, previous.seconds);
    this.seconds = Math.min(MEMORY_SECONDS, this.seconds + weight);
    this.size += (Math.sqrt(variance) - this.size) * (weight / this.seconds);
  }
}

/** Divides steps by states of scores by their jitter, in place. */
export function inJitters(steps: readonly Step[], scores: Matrix): Matrix {
  const jitter = new Jitter();
  steps.forEach((step, index) => jitter.add(step, rowOf(scores, index)));
  for (let at = 0; at < scores.data.length; at++) scores.data[at] /= jitter.size || 1;
  return scores;
}
