import { Random, rowOf, zeros, type Matrix } from '@whospoke/models';
import { BACKGROUND } from '../paper/background.js';

/** The chance that the next frame comes from the same Gaussian: a sound lasts about 0.1 s. */
const PERSISTENCE = 0.88;
/** How alike neighbouring frames are within one sound. */
const CORRELATION = 0.6;

/** Frames like those of people in general: a slow random walk through the background model. */
export function strangersSpeech(frames: number, random: Random): Matrix {
  const { means, variances } = BACKGROUND;
  const speech = zeros(frames, means.columns);
  const noise = Float64Array.from({ length: means.columns }, () => random.normal());
  let component = drawComponent(random);
  for (let frame = 0; frame < frames; frame++) {
    if (random.uniform() > PERSISTENCE) component = drawComponent(random);
    const row = rowOf(speech, frame);
    for (let i = 0, at = component * row.length; i < row.length; i++, at++) {
      noise[i] = CORRELATION * noise[i] + Math.sqrt(1 - CORRELATION ** 2) * random.normal();
      row[i] = means.data[at] + Math.sqrt(variances.data[at]) * noise[i];
    }
  }
  return speech;
}

function drawComponent(random: Random): number {
  let remaining = random.uniform();
  return Math.max(
    0,
    BACKGROUND.weights.findIndex((weight) => (remaining -= weight) < 0),
  );
}
