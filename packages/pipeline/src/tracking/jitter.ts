import { rowOf, type Matrix } from '@whospoke/models';
import type { Step } from './steps.js';

/** The estimate follows a change of room or microphone over about this many steps. */
const MEMORY_STEPS = 600;

/**
 * Measures how much the differences between states' scores wander from step to step. Costs stated
 * in this unit suit every method, whatever the scale of its scores.
 */
export class Jitter {
  private previous?: { readonly scores: Float32Array; readonly frames: number };
  private steps = 0;
  private variance = 0;

  constructor(private readonly frameSeconds: number) {}

  /** The standard deviation of a score over one second of speech. */
  get perSecond(): number {
    return Math.sqrt(this.variance / this.frameSeconds);
  }

  add({ speech: { rows: frames } }: Step, scores: Float32Array): void {
    const { previous } = this;
    this.previous = { scores, frames };
    if (!previous || scores.length < 2) return;
    let [sum, squares] = [0, 0];
    for (let state = 0; state < scores.length; state++) {
      const change = scores[state] / frames - previous.scores[state] / previous.frames;
      sum += change;
      squares += change * change;
    }
    const spread = Math.max(0, squares - (sum * sum) / scores.length) / (scores.length - 1);
    const variance = spread / (1 / frames + 1 / previous.frames);
    this.variance += (variance - this.variance) / Math.min(++this.steps, MEMORY_STEPS);
  }
}

/** Divides steps by states of scores by their jitter, in place. */
export function inJitters(steps: readonly Step[], scores: Matrix, frameSeconds: number): Matrix {
  const jitter = new Jitter(frameSeconds);
  steps.forEach((step, index) => jitter.add(step, rowOf(scores, index)));
  const unit = jitter.perSecond || 1;
  for (let at = 0; at < scores.data.length; at++) scores.data[at] /= unit;
  return scores;
}
