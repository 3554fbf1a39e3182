import { selectRows, type Matrix } from '@whospoke/models';
import { JUDGED_EVERY, type VoiceDetector } from './voice-gate.js';

/** A mean ratio between what other sounds get through the gate with, about 0, and speech's 1 to 3. */
const EVEN_RATIO = 0.8;
const STEEPNESS = 3;

/** The gate lets the start of any sound through. This judges what got through, as a whole. */
export class VoiceMeter {
  private frames = 0;
  private total = 0;

  constructor(private readonly detector: VoiceDetector) {}

  add(speech: Matrix): void {
    const metered: number[] = [];
    for (let row = 0; row < speech.rows; row++) {
      if (this.frames++ % JUDGED_EVERY === 0) metered.push(row);
    }
    for (const ratio of this.detector.ratios(selectRows(speech, metered))) this.total += ratio;
  }

  /** The log of the probability that this is a voice at all. */
  get logProbability(): number {
    if (this.frames === 0) return 0;
    const mean = this.total / Math.ceil(this.frames / JUDGED_EVERY);
    return -Math.log1p(Math.exp(STEEPNESS * (EVEN_RATIO - mean)));
  }
}
