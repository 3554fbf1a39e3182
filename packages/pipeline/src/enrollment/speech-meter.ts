import {
  MelSpectrogram,
  SpeechDetector,
  WORKING_RATE,
  hopSeconds,
  melCenters,
  type MelSettings,
  type Stage,
} from '@whospoke/dsp';

// Coarser than any method's features, and the same for all, so that any method can use any store.
const BANDS: MelSettings = {
  frameMs: 25,
  hopMs: 20,
  window: 'hann',
  bands: 20,
  lowHz: 100,
  highHz: 7600,
};

/** Samples per flag. */
export const HOP = Math.round(hopSeconds(BANDS) * WORKING_RATE);

/** Counts speech as enrolment does: samples at the working rate in, a flag per 20 ms out. */
export class SpeechMeter implements Stage<Float32Array, Uint8Array> {
  readonly #spectrogram = new MelSpectrogram(BANDS);
  readonly #detector = new SpeechDetector(melCenters(BANDS), hopSeconds(BANDS));
  #speechFrames = 0;

  /** Of speech so far. */
  get seconds(): number {
    return (this.#speechFrames * HOP) / WORKING_RATE;
  }

  push(samples: Float32Array): Uint8Array {
    return this.#counted(this.#detector.push(this.#spectrogram.push(samples)));
  }

  finish(): Uint8Array {
    const last = this.#detector.push(this.#spectrogram.finish());
    return this.#counted(Uint8Array.of(...last, ...this.#detector.finish()));
  }

  #counted(flags: Uint8Array): Uint8Array {
    for (const isSpeech of flags) this.#speechFrames += isSpeech;
    return flags;
  }
}
