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
import type { VoiceDetector } from './voice-gate.js';

/** Band powers to features: each band's root, then each root's slope. Any clear sound is flagged. */
export function bandFeatures(): Stage<Matrix, FlaggedFrames> {
  return new SpeechFlagger(
    SPECTRUM,
    new Pipe(new Compressor(), new Deltas(SPECTRUM.bands), stackRows),
  );
}

/** Samples to features, with only voices flagged. */
export function frontEnd(voices: VoiceDetector): Stage<Float32Array, FlaggedFrames> {
  const sounds = new Pipe(new MelSpectrogram(SPECTRUM), bandFeatures(), joinFrames);
  const gate = voices.gate();
  return { push: (samples) => gate(sounds.push(samples)), finish: () => gate(sounds.finish()) };
}
