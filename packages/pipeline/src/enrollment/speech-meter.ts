import type { FlaggedFrames, Stage } from '@whospoke/dsp';
import { FRAME_SECONDS } from '../methods/ubm/bands.js';
import { frontEnd } from '../methods/ubm/front-end.js';

/**
 * Counts speech with the embedded VAD: samples at the working rate in, a flag per 10 ms out.
 *
 * @example
 * const meter = new SpeechMeter();
 * meter.push(samples);
 * console.log(`${meter.seconds} s of speech so far`);
 */
export class SpeechMeter implements Stage<Float32Array, Uint8Array> {
  private readonly frames = frontEnd();
  private speechFrames = 0;

  /** Of speech so far. */
  get seconds(): number {
    return this.speechFrames * FRAME_SECONDS;
  }

  push(samples: Float32Array): Uint8Array {
    return this.counted(this.frames.push(samples));
  }

  finish(): Uint8Array {
    return this.counted(this.frames.finish());
  }

  private counted({ isSpeech }: FlaggedFrames): Uint8Array {
    for (const flag of isSpeech) this.speechFrames += flag;
    return isSpeech;
  }
}
