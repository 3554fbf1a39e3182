import type { Matrix, Stage } from '../stage.js';
import { Cepstrum, type CepstrumSettings } from './cepstrum.js';
import { Deltas } from './deltas.js';
import { MelSpectrogram, type MelSettings } from './mel.js';
import { joinRows, runStage } from './rows.js';

export interface MfccSettings extends MelSettings, CepstrumSettings {
  /** Whether each row goes on with its coefficients' slopes. */
  readonly deltas: boolean;
}

/** The second half of `Mfcc`: band powers to cepstra, with deltas if the settings ask for them. */
export class CepstralFeatures implements Stage<Matrix, Matrix> {
  private readonly cepstrum: Cepstrum;
  private readonly deltas: Deltas | undefined;

  constructor(settings: MfccSettings) {
    this.cepstrum = new Cepstrum(settings);
    this.deltas = settings.deltas ? new Deltas(settings.coefficients) : undefined;
  }

  push(powers: Matrix): Matrix {
    const cepstra = this.cepstrum.push(powers);
    return this.deltas?.push(cepstra) ?? cepstra;
  }

  finish(): Matrix {
    return (this.deltas ?? this.cepstrum).finish();
  }
}

/** Samples at the working rate to one row of mel-frequency cepstral coefficients per frame. */
export class Mfcc implements Stage<Float32Array, Matrix> {
  private readonly spectrogram: MelSpectrogram;
  private readonly features: CepstralFeatures;

  constructor(settings: MfccSettings) {
    this.spectrogram = new MelSpectrogram(settings);
    this.features = new CepstralFeatures(settings);
  }

  push(samples: Float32Array): Matrix {
    return this.features.push(this.spectrogram.push(samples));
  }

  finish(): Matrix {
    return joinRows([this.features.push(this.spectrogram.finish()), this.features.finish()]);
  }
}

/** The MFCCs of a whole recording. */
export function mfcc(samples: Float32Array, settings: MfccSettings): Matrix {
  return runStage(new Mfcc(settings), samples);
}
