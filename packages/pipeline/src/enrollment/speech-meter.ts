import {
  MelSpectrogram,
  Pipe,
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
  private readonly flags = new Pipe(
    new MelSpectrogram(BANDS),
    new SpeechDetector(melCenters(BANDS), hopSeconds(BANDS)),
    (parts) => Uint8Array.from(parts.flatMap((part) => [...part])),
  );
  private speechFrames = 0;

  /** Of speech so far. */
  get seconds(): number {
    return (this.speechFrames * HOP) / WORKING_RATE;
  }

  push(samples: Float32Array): Uint8Array {
    return this.counted(this.flags.push(samples));
  }

  finish(): Uint8Array {
    return this.counted(this.flags.finish());
  }

  private counted(flags: Uint8Array): Uint8Array {
    for (const isSpeech of flags) this.speechFrames += isSpeech;
    return flags;
  }
}
