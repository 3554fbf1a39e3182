import type { FlaggedFrames, Stage } from '@whospoke/dsp';
import { FRAME_SECONDS } from '../methods/ubm/bands.js';
import { frontEnd } from '../methods/ubm/front-end.js';

const speechFramesIn = ({ isSpeech }: FlaggedFrames): number =>
  isSpeech.reduce((count, flag) => count + flag, 0);

/**
 * Counts speech with the embedded VAD: samples at the working rate in, a flag per 10 ms out.
 *
 * @example
 * const meter = new SpeechMeter();
 * meter.push(samples);
 * console.log(`${meter.seconds} s of speech so far`);
 */
export class SpeechMeter implements Stage<Float32Array, Uint8Array> {
  private readonly trusting = frontEnd('speech');
  private readonly wary = frontEnd('noise');
  private flagged = 0;
  private proved = 0;

  /**
   * Of speech so far, as enrolment counts it. The VAD takes the start of any sound for speech, so
   * no more is presumed than has been proved.
   */
  get seconds(): number {
    return Math.min(this.flagged, 2 * this.proved) * FRAME_SECONDS;
  }

  push(samples: Float32Array): Uint8Array {
    return this.counted(this.trusting.push(samples), this.wary.push(samples));
  }

  finish(): Uint8Array {
    return this.counted(this.trusting.finish(), this.wary.finish());
  }

  private counted(flagged: FlaggedFrames, proved: FlaggedFrames): Uint8Array {
    this.flagged += speechFramesIn(flagged);
    this.proved += speechFramesIn(proved);
    return flagged.isSpeech;
  }
}
