import { type FlaggedFrames } from '@whospoke/dsp';
import {
  MixtureSet,
  PreparedMatrix,
  selectRows,
  type DiagonalGmm,
  type Matrix,
} from '@whospoke/models';

/** Tells voices from other sounds that stand clear of the noise, such as music and barking. */
export interface VoiceModel {
  /** Takes features to what the two mixtures describe. */
  readonly projection: Matrix;
  readonly voices: DiagonalGmm;
  readonly others: DiagonalGmm;
}

/** The most that one frame's log-likelihood ratio counts, either way. */
const MOST_PER_FRAME = 5;
/** Taken from each frame's ratio. A click could be a consonant: only vowels keep the total up. */
const DOUBT = 0.5;
/** The bounds of the running total. A voice is found again sooner than it is given up. */
const LEAST_TOTAL = -30;
const MOST_TOTAL = 120;
/** Neighbouring frames say much the same. */
export const JUDGED_EVERY = 4;

export class VoiceDetector {
  private readonly projection: PreparedMatrix;
  private readonly mixtures: MixtureSet;

  constructor({ projection, voices, others }: VoiceModel) {
    this.projection = new PreparedMatrix(projection);
    this.mixtures = new MixtureSet([voices, others]);
  }

  /** Per frame, ln p(frame | a voice) / p(frame | another sound), within bounds. */
  ratios(features: Matrix): Float32Array {
    if (features.rows === 0) return new Float32Array(0);
    const { data } = this.mixtures.logLikelihoods(this.projection.leftMultiply(features));
    const ratios = new Float32Array(features.rows);
    for (let frame = 0; frame < ratios.length; frame++) {
      ratios[frame] = clamp(data[2 * frame] - data[2 * frame + 1], -MOST_PER_FRAME, MOST_PER_FRAME);
    }
    return ratios;
  }

  /** Starts a stream. Its function clears, in place, the speech flags of what is not a voice. */
  gate(): (frames: FlaggedFrames) => FlaggedFrames {
    let total = MOST_TOTAL;
    let flagged = 0;
    return (frames) => {
      const { features, isSpeech } = frames;
      const judged: number[] = [];
      for (let frame = 0; frame < isSpeech.length; frame++) {
        if (isSpeech[frame] && flagged++ % JUDGED_EVERY === 0) judged.push(frame);
      }
      const ratios = this.ratios(selectRows(features, judged));
      for (let frame = 0, next = 0; frame < isSpeech.length; frame++) {
        if (frame === judged[next]) {
          total = clamp(total + JUDGED_EVERY * (ratios[next++] - DOUBT), LEAST_TOTAL, MOST_TOTAL);
        }
        if (total < 0) isSpeech[frame] = 0;
      }
      return frames;
    };
  }
}

const clamp = (value: number, least: number, most: number): number =>
  Math.min(Math.max(value, least), most);
