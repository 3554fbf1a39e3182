import {
  type FlaggedFrames,
  Deltas,
  MelSpectrogram,
  Pipe,
  SpeechFlagger,
  joinFrames,
  type Stage,
} from '@whospoke/dsp';
import { stackRows, type Matrix } from '@whospoke/models';
import { SPECTRUM } from './bands.js';
import { Compressor } from './compressor.js';
import { startVad } from './vad.js';

/** Band powers to features: each band's root, then each root's slope. Any clear sound is flagged. */
export function bandFeatures(): Stage<Matrix, FlaggedFrames> {
  return new SpeechFlagger(
    SPECTRUM,
    new Pipe(new Compressor(), new Deltas(SPECTRUM.bands), stackRows),
  );
}

/** Samples to features, with only speech flagged. */
export function frontEnd(): Stage<Float32Array, FlaggedFrames> {
  const sounds = new Pipe(new MelSpectrogram(SPECTRUM), bandFeatures(), joinFrames);
  const vad = startVad();
  return { push: (samples) => vad(sounds.push(samples)), finish: () => vad(sounds.finish()) };
}
