import { join } from '../audio/join.js';
import type { Matrix, Stage } from '../stage.js';
import { hopSeconds } from './framer.js';
import { melCenters, MelSpectrogram } from './mel.js';
import { CepstralFeatures, type MfccSettings } from './mfcc.js';
import { joinRows, rowRange } from './rows.js';
import { SpeechDetector } from './speech-detector.js';

/** Consecutive frames, pauses included. */
export interface FlaggedFrames {
  readonly features: Matrix;
  /** Per frame: 1 for speech, 0 for anything else. */
  readonly isSpeech: Uint8Array;
}

/** Pairs rows with their speech flags, when the two arrive with different delays. */
export class FlagAligner {
  private rows: Matrix[] = [];
  private flags = new Uint8Array(0);

  /** Takes the next rows and flags, and returns the frames that now have both, perhaps as a view. */
  align(rows: readonly Matrix[], flags: readonly Uint8Array[]): FlaggedFrames {
    const parts = [...this.rows, ...rows];
    const features = parts.length === 1 ? parts[0] : joinRows(parts);
    const isSpeech = join(Uint8Array, [this.flags, ...flags]);
    const ready = Math.min(features.rows, isSpeech.length);
    this.rows = [joinRows([rowRange(features, ready)])];
    this.flags = isSpeech.slice(ready);
    return { features: rowRange(features, 0, ready), isSpeech: isSpeech.slice(0, ready) };
  }
}

/** Samples at the working rate to MFCCs and speech flags, from one FFT per frame. */
export class SpeechMfcc implements Stage<Float32Array, FlaggedFrames> {
  private readonly spectrogram: MelSpectrogram;
  private readonly features: CepstralFeatures;
  private readonly detector: SpeechDetector;
  private readonly aligner = new FlagAligner();

  constructor(settings: MfccSettings) {
    this.spectrogram = new MelSpectrogram(settings);
    this.features = new CepstralFeatures(settings);
    this.detector = new SpeechDetector(melCenters(settings), hopSeconds(settings));
  }

  push(samples: Float32Array): FlaggedFrames {
    const powers = this.spectrogram.push(samples);
    return this.aligner.align([this.features.push(powers)], [this.detector.push(powers)]);
  }

  finish(): FlaggedFrames {
    const powers = this.spectrogram.finish();
    return this.aligner.align(
      [this.features.push(powers), this.features.finish()],
      [this.detector.push(powers), this.detector.finish()],
    );
  }
}

/** The MFCCs and speech flags of a whole recording. */
export function speechMfcc(samples: Float32Array, settings: MfccSettings): FlaggedFrames {
  const stage = new SpeechMfcc(settings);
  const parts = [stage.push(samples), stage.finish()];
  return {
    features: joinRows(parts.map((part) => part.features)),
    isSpeech: join(
      Uint8Array,
      parts.map((part) => part.isSpeech),
    ),
  };
}
