import { MixtureSet, PreparedMatrix, type DiagonalGmm, type Matrix } from '@whospoke/models';
import type { Frames } from '../method.js';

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
const DOUBT = 0.8;
/** The bounds of the running total. A voice is found again sooner than it is given up. */
const LEAST_TOTAL = -30;
const MOST_TOTAL = 120;
const FIRST_TOTAL = 40;

export class VoiceDetector {
  private readonly projection: PreparedMatrix;
  private readonly mixtures: MixtureSet;

  constructor({ projection, voices, others }: VoiceModel) {
    this.projection = new PreparedMatrix(projection);
    this.mixtures = new MixtureSet([voices, others]);
  }

  /** Starts a stream. Its function clears, in place, the speech flags of what is not a voice. */
  gate(): (frames: Frames) => Frames {
    let total = FIRST_TOTAL;
    return (frames) => {
      const { features, isSpeech } = frames;
      if (!isSpeech.includes(1)) return frames;
      const { data } = this.mixtures.logLikelihoods(this.projection.leftMultiply(features));
      for (let frame = 0; frame < isSpeech.length; frame++) {
        if (!isSpeech[frame]) continue;
        const ratio = data[2 * frame] - data[2 * frame + 1] - DOUBT;
        total += clamp(ratio, -MOST_PER_FRAME, MOST_PER_FRAME);
        total = clamp(total, LEAST_TOTAL, MOST_TOTAL);
        if (total < 0) isSpeech[frame] = 0;
      }
      return frames;
    };
  }
}

const clamp = (value: number, least: number, most: number): number =>
  Math.min(Math.max(value, least), most);
