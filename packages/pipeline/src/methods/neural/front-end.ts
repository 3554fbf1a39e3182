// An embedder takes samples, and the VAD and the measure of band take ubm's features. So a frame
// here is those features, followed by its own 10 ms of samples.
import { WORKING_RATE, joinSamples, type FlaggedFrames } from '@whospoke/dsp';
import { rowOf, zeros, type Matrix } from '@whospoke/models';
import type { FrontEnd } from '../method.js';
import { FRAME_SECONDS } from '../ubm/bands.js';
import { cepstraOf, frontEnd as ubmFrontEnd } from '../ubm/front-end.js';

const HOP = Math.round(FRAME_SECONDS * WORKING_RATE);

export const frontEnd: FrontEnd = {
  frameSeconds: FRAME_SECONDS,
  cepstra: cepstraOf,
  open() {
    const stage = ubmFrontEnd();
    let waiting: Float32Array = new Float32Array(0);
    const widened = ({ features, isSpeech }: FlaggedFrames): FlaggedFrames => {
      const frames = zeros(features.rows, features.columns + HOP);
      for (let row = 0; row < frames.rows; row++) {
        const frame = rowOf(frames, row);
        frame.set(rowOf(features, row));
        frame.set(waiting.subarray(row * HOP, (row + 1) * HOP), features.columns);
      }
      waiting = waiting.subarray(frames.rows * HOP);
      return { features: frames, isSpeech };
    };
    return {
      push(samples) {
        waiting = joinSamples([waiting, samples]);
        return widened(stage.push(samples));
      },
      finish: () => widened(stage.finish()),
    };
  },
};

/** The samples of some frames, end to end. */
export function samplesOf(frames: Matrix): Float32Array {
  const samples = new Float32Array(frames.rows * HOP);
  for (let row = 0; row < frames.rows; row++) {
    samples.set(rowOf(frames, row).subarray(-HOP), row * HOP);
  }
  return samples;
}
