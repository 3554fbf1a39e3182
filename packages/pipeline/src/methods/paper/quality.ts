// The papers' background mixture, and the quality measures that are taken against it.
import { Mixture, type Matrix } from '@whospoke/models';
import stored from './background.json' with { type: 'json' };

/** A voice in general: a mixture over many people's speech, which scores are measured against. */
export const BACKGROUND = {
  covariance: 'diagonal',
  weights: new Float32Array(stored.weights),
  means: perComponent(stored.means),
  variances: perComponent(stored.variances),
} as const;

export const backgroundMixture = new Mixture(BACKGROUND);

/** Differs for every background. */
export const BACKGROUND_ID: string = stored.id;

function perComponent(values: readonly number[]): Matrix {
  const rows = stored.weights.length;
  return { rows, columns: values.length / rows, data: new Float32Array(values) };
}

/**
 * Six measures of how speech-like some frames are, whoever speaks: their mean log-likelihood under
 * the background; the entropy of their use of its Gaussians; and, for the broad and then the fine
 * shape of the spectrum, the log of its variance and the log of its mean squared change.
 */
export type QualityMeasures = readonly number[];

/** The first few cepstra hold the spectrum's broad shape. */
const BROAD_CEPSTRA = 4;
/** Change is measured over this many frames, in which speech moves on and a note does not. */
const LAG = 4;
/** Keeps the log of a constant's variance finite. */
const LEAST_VARIANCE = 1e-6;
/** In nats a frame. Nine in ten of the background's speakers are under it. */
const UNUSUAL_VOICE = 2.5;

const DIMENSIONS = BACKGROUND.means.columns;

/** Measures the quality of a stream of frames in constant memory. */
export class QualityAccumulator {
  private frames = 0;
  private logLikelihood = 0;
  private readonly counts = new Float64Array(BACKGROUND.weights.length);
  private readonly sums = new Float64Array(DIMENSIONS);
  private readonly squares = new Float64Array(DIMENSIONS);
  private readonly changes = new Float64Array(DIMENSIONS);
  /** A ring of the last `LAG` frames. */
  private readonly recent = new Float32Array(LAG * DIMENSIONS);

  add(speech: Matrix): void {
    const { logLikelihood, counts } = backgroundMixture.statistics(speech);
    this.logLikelihood += logLikelihood;
    for (let k = 0; k < counts.length; k++) this.counts[k] += counts[k];
    const { sums, squares, changes, recent } = this;
    for (let at = 0; at < speech.data.length; this.frames++) {
      const slot = (this.frames % LAG) * DIMENSIONS;
      for (let i = 0; i < DIMENSIONS; i++) {
        const value = speech.data[at++];
        sums[i] += value;
        squares[i] += value * value;
        if (this.frames >= LAG) changes[i] += (value - recent[slot + i]) ** 2;
        recent[slot + i] = value;
      }
    }
  }

  measures(): QualityMeasures {
    const frames = Math.max(this.frames, 1);
    const entropy = this.counts.reduce(
      (sum, count) => (count > 0 ? sum - (count / frames) * Math.log(count / frames) : sum),
      0,
    );
    const changes = this.changes.map((sum) => sum / Math.max(frames - LAG, 1));
    return [
      this.logLikelihood / frames,
      entropy,
      ...broadAndFine(this.variances()),
      ...broadAndFine(changes),
    ];
  }

  /**
   * How much better one Gaussian fits the frames than the whole background does, beyond what an
   * unusual voice explains. On such a set-up, strangers too beat the background by about this much.
   */
  mismatch(): number {
    const ownFit =
      -this.variances().reduce((sum, value) => sum + logOf(2 * Math.PI * Math.E * value), 0) / 2;
    return Math.max(0, ownFit - this.logLikelihood / this.frames - UNUSUAL_VOICE);
  }

  private variances(): Float64Array {
    const frames = Math.max(this.frames, 1);
    return this.squares.map((sum, i) => sum / frames - (this.sums[i] / frames) ** 2);
  }
}

function logOf(variance: number): number {
  return Math.log(Math.max(variance, LEAST_VARIANCE));
}

function broadAndFine(variances: Float64Array): number[] {
  return [variances.subarray(0, BROAD_CEPSTRA), variances.subarray(BROAD_CEPSTRA)].map(
    (part) => part.reduce((sum, value) => sum + logOf(value), 0) / part.length,
  );
}
