import { confidences } from '../identification/decision.js';

/** Decides whose a voice is, expecting those who have already spoken more than the others. */
export class Attendance {
  private readonly present = new Set<number>();

  constructor(private readonly minConfidence: number) {}

  /** Each candidate's probability. All who have yet to speak share the prior of one who has. */
  confidences(logRatios: Float32Array): Float32Array {
    const { present } = this;
    const logPrior = (candidate: number): number =>
      Math.log((1 + (present.has(candidate) ? logRatios.length : 0)) / (1 + present.size));
    return confidences(logRatios.map((logRatio, candidate) => logRatio + logPrior(candidate)));
  }

  /** The candidate who is probable enough, if any, who counts as present from now on. */
  recognize(logRatios: Float32Array): number | undefined {
    const probabilities = this.confidences(logRatios);
    const best = probabilities.reduce((a, value, b) => (value > probabilities[a] ? b : a), 0);
    if (!(probabilities[best] >= this.minConfidence)) return undefined;
    this.present.add(best);
    return best;
  }
}
