// The last few seconds of one channel of a live stream.
import {
  WORKING_RATE,
  joinFrames,
  joinSamples,
  type FlaggedFrames,
  type Stage,
} from '@whospoke/dsp';
import { sliceRows } from '@whospoke/models';
import { methodsOf, type Blocks } from './chunks.js';
import { segment, type SpeechSegment, type TimedFrames } from './segmentation.js';

/** How much of what is already decided the segmentation sees. */
export const PAST_SECONDS = 3.5;

export class LiveChannel {
  /** Per method of the blocks. */
  frames: TimedFrames[];
  private readonly frontEnds: Stage<Float32Array, FlaggedFrames>[];
  private samples: Float32Array = new Float32Array(0);

  /** `end` is the place of the next sample on the stream's clock. */
  constructor(
    private readonly blocks: Blocks,
    private readonly windowSeconds: number,
    private end: number,
    readonly index: number,
  ) {
    const frontEnds = methodsOf(blocks).map(({ frontEnd }) => frontEnd);
    this.frontEnds = frontEnds.map((frontEnd) => frontEnd.open());
    this.frames = frontEnds.map(({ frameSeconds }, i) => ({
      ...this.frontEnds[i].push(this.samples),
      start: end / WORKING_RATE,
      frameSeconds,
    }));
  }

  push(samples: Float32Array): void {
    this.end += samples.length;
    this.samples = joinSamples([this.samples, samples]).subarray(
      -Math.round(this.windowSeconds * WORKING_RATE),
    );
    this.addFrames((frontEnd) => frontEnd.push(samples));
  }

  finish(): void {
    this.addFrames((frontEnd) => frontEnd.finish());
  }

  /** The speech in the window, on the stream's clock. */
  segments(): Promise<SpeechSegment[]> {
    const { samples } = this;
    const start = (this.end - samples.length) / WORKING_RATE;
    return segment(this.blocks.segmentation, { samples, start }, this.frames[0]);
  }

  private addFrames(next: (frontEnd: Stage<Float32Array, FlaggedFrames>) => FlaggedFrames): void {
    this.frames = this.frames.map((frames, i) => {
      const { frameSeconds } = frames;
      const { features, isSpeech } = joinFrames([frames, next(this.frontEnds[i])]);
      const dropped = Math.max(0, features.rows - Math.round(this.windowSeconds / frameSeconds));
      return {
        features: sliceRows(features, dropped, Infinity),
        isSpeech: isSpeech.subarray(dropped),
        start: frames.start + dropped * frameSeconds,
        frameSeconds,
      };
    });
  }
}
