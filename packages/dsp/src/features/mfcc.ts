import type { Matrix, Stage } from '../stage.js';
import { Cepstrum, type CepstrumSettings } from './cepstrum.js';
import { Deltas } from './deltas.js';
import { MelSpectrogram, type MelSettings } from './mel.js';
import { Pipe } from './pipe.js';
import { joinRows, runStage } from './rows.js';
import { SpeechFlagger, joinFrames, type FlaggedFrames } from './speech-flagger.js';

export interface MfccSettings extends MelSettings, CepstrumSettings {
  /** Whether each row goes on with its coefficients' slopes. */
  readonly deltas: boolean;
}

function cepstralFeatures(settings: MfccSettings): Stage<Matrix, Matrix> {
  const cepstrum = new Cepstrum(settings);
  return settings.deltas
    ? new Pipe(cepstrum, new Deltas(settings.coefficients), joinRows)
    : cepstrum;
}

/** Samples at the working rate to one row of mel-frequency cepstral coefficients per frame. */
export class Mfcc extends Pipe<Float32Array, Matrix> {
  constructor(settings: MfccSettings) {
    super(new MelSpectrogram(settings), cepstralFeatures(settings), joinRows);
  }
}

/** The same with speech flags, from one FFT per frame. */
export class SpeechMfcc extends Pipe<Float32Array, FlaggedFrames> {
  constructor(settings: MfccSettings) {
    const flagger = new SpeechFlagger(settings, cepstralFeatures(settings));
    super(new MelSpectrogram(settings), flagger, joinFrames);
  }
}

/** The MFCCs of a whole recording. */
export function mfcc(samples: Float32Array, settings: MfccSettings): Matrix {
  return runStage(new Mfcc(settings), samples);
}

/** The MFCCs and speech flags of a whole recording. */
export function speechMfcc(samples: Float32Array, settings: MfccSettings): FlaggedFrames {
  const stage = new SpeechMfcc(settings);
  return joinFrames([stage.push(samples), stage.finish()]);
}
