import { Pipe, type Matrix, type Stage } from '../stage.js';
import { Cepstrum, type CepstrumSettings } from './cepstrum.js';
import { Deltas } from './deltas.js';
import { MelSpectrogram, type MelSettings } from './mel.js';
import { joinRows, runStage } from './rows.js';
import { joinFrames, SpeechFlagger, type FlaggedFrames } from './speech-flagger.js';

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

/**
 * Samples at the working rate to one row of mel-frequency cepstral coefficients per frame.
 *
 * @example
 * const stage = new Mfcc(HC_GMM_FEATURES);
 * for await (const samples of readAudio(source)) console.log(stage.push(samples).rows);
 */
export class Mfcc extends Pipe<Float32Array, Matrix> {
  constructor(settings: MfccSettings) {
    super(new MelSpectrogram(settings), cepstralFeatures(settings), joinRows);
  }
}

/**
 * `Mfcc` with speech flags, from one FFT per frame.
 *
 * @example
 * const { features, isSpeech } = new SpeechMfcc(HC_GMM_FEATURES).push(samples);
 */
export class SpeechMfcc extends Pipe<Float32Array, FlaggedFrames> {
  constructor(settings: MfccSettings) {
    const flagger = new SpeechFlagger(settings, cepstralFeatures(settings));
    super(new MelSpectrogram(settings), flagger, joinFrames);
  }
}

/**
 * The MFCCs of a whole recording.
 *
 * @example
 * const { rows, columns, data } = mfcc(await loadAudio(source), HC_GMM_FEATURES);
 */
export function mfcc(samples: Float32Array, settings: MfccSettings): Matrix {
  return runStage(new Mfcc(settings), samples);
}

/**
 * The MFCCs and speech flags of a whole recording.
 *
 * @example
 * const { features, isSpeech } = speechMfcc(await loadAudio(source), HC_GMM_FEATURES);
 */
export function speechMfcc(samples: Float32Array, settings: MfccSettings): FlaggedFrames {
  const stage = new SpeechMfcc(settings);
  return joinFrames([stage.push(samples), stage.finish()]);
}

/**
 * Section 4 of the hierarchical GMM paper. It gives no hop; its 600 frames for about 10 s of speech
 * suggest 15 ms.
 */
export const HC_GMM_FEATURES: MfccSettings = {
  frameMs: 30,
  hopMs: 15,
  window: 'hann',
  bands: 20,
  lowHz: 0,
  highHz: 8000,
  coefficients: 20,
  deltas: false,
};

/**
 * The Markov chain paper's 1024 samples every 11.6 ms, which is half overlap at 44.1 kHz. It names
 * no window, filters or number of coefficients, so those are the other paper's.
 */
export const MARKOV_FEATURES: MfccSettings = { ...HC_GMM_FEATURES, frameMs: 23.2, hopMs: 11.6 };
