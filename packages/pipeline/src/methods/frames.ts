import type { Stage } from '@whospoke/dsp';
import { stackRows, type Matrix } from '@whospoke/models';
import type { Frames } from './method.js';

/** The speech frames of a whole recording, as a new `listener` hears them. */
export function speechIn<Input>(recording: Input, listener: Stage<Input, Frames>): Matrix {
  return stackRows([listener.push(recording), listener.finish()].map(speechOf));
}

/** The rows of the frames that are speech. */
export function speechOf({ features, isSpeech }: Frames): Matrix {
  const { columns } = features;
  let rows = 0;
  for (let frame = 0; frame < isSpeech.length; frame++) rows += isSpeech[frame];
  const data = new Float32Array(rows * columns);
  let filled = 0;
  for (let start = isSpeech.indexOf(1); start >= 0;) {
    const pause = isSpeech.indexOf(0, start);
    const end = pause < 0 ? isSpeech.length : pause;
    data.set(features.data.subarray(start * columns, end * columns), filled);
    filled += (end - start) * columns;
    start = isSpeech.indexOf(1, end);
  }
  return { rows, columns, data };
}
