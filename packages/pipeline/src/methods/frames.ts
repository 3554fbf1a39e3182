import { WORKING_RATE, type FlaggedFrames, type Stage } from '@whospoke/dsp';
import { type Matrix } from '@whospoke/models';

/** Each stage copies what it is given, so a long recording goes through a little at a time. */
const PIECE_SAMPLES = 10 * WORKING_RATE;

/** The speech frames of a whole recording in pieces, as a new `listener` hears them. */
export function speechPieces(
  samples: Float32Array,
  listener: Stage<Float32Array, FlaggedFrames>,
): Matrix[] {
  const pieces: Matrix[] = [];
  for (let at = 0; at < samples.length; at += PIECE_SAMPLES) {
    pieces.push(speechOf(listener.push(samples.subarray(at, at + PIECE_SAMPLES))));
  }
  return [...pieces, speechOf(listener.finish())];
}

/** The rows of the frames that are speech. */
export function speechOf({ features, isSpeech }: FlaggedFrames): Matrix {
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
