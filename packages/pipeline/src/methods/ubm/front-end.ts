import {
  Deltas,
  FlagAligner,
  MelSpectrogram,
  SpeechDetector,
  type Matrix,
  type Stage,
} from '@whospoke/dsp';
import type { Frames } from '../method.js';
import { CENTERS_HZ, FRAME_SECONDS, SPECTRUM } from './bands.js';
import { Compressor } from './compressor.js';
import type { VoiceDetector } from './voice-gate.js';

/** Band powers to features: each band's root, then each root's slope. Any clear sound is flagged. */
export class BandFeatures implements Stage<Matrix, Frames> {
  private readonly compressor = new Compressor();
  private readonly deltas = new Deltas(SPECTRUM.bands);
  private readonly detector = new SpeechDetector(CENTERS_HZ, FRAME_SECONDS);
  private readonly aligner = new FlagAligner();

  push(powers: Matrix): Frames {
    const features = this.deltas.push(this.compressor.push(powers));
    return this.aligner.align([features], [this.detector.push(powers)]);
  }

  /** Takes the last powers too. */
  finish(powers: Matrix = NO_POWERS): Frames {
    const { compressor, deltas, detector } = this;
    const roots = [compressor.push(powers), compressor.finish()];
    return this.aligner.align(
      [...roots.map((rows) => deltas.push(rows)), deltas.finish()],
      [detector.push(powers), detector.finish()],
    );
  }
}

const NO_POWERS: Matrix = { rows: 0, columns: SPECTRUM.bands, data: new Float32Array(0) };

/** Samples to features, with only voices flagged. */
export function frontEnd(voices: VoiceDetector): Stage<Float32Array, Frames> {
  const spectrogram = new MelSpectrogram(SPECTRUM);
  const features = new BandFeatures();
  const gate = voices.gate();
  return {
    push: (samples) => gate(features.push(spectrogram.push(samples))),
    finish: () => gate(features.finish(spectrogram.finish())),
  };
}
