import type { Matrix } from '../stage.js';
import { bitsOf, logOfBits } from './logarithm.js';
import { MelSpectrogram, type MelSettings } from './mel.js';
import { runStage } from './rows.js';

/** Kaldi's defaults with 80 filters and no dither, which most speaker embedding networks take. */
export const KALDI_FBANK: MelSettings = {
  frameMs: 25,
  hopMs: 10,
  window: 'povey',
  preemphasis: 0.97,
  snipEdges: true,
  bands: 80,
  lowHz: 20,
  highHz: 8000,
  linearIn: 'mel',
};

/** Kaldi's floor under a band's power: the epsilon of float32. */
const [FLOOR_BITS] = bitsOf(Float32Array.of(2 ** -23));

/**
 * Samples at the working rate to one row of log mel band powers per frame: Kaldi's fbank.
 *
 * @example
 * const stage = new Fbank();
 * for await (const chunk of readAudio(source)) use(stage.push(chunk));
 * use(stage.finish());
 */
export class Fbank extends MelSpectrogram {
  constructor(settings: MelSettings = KALDI_FBANK) {
    super(settings);
  }

  protected override reduce(spectra: Matrix): Float32Array {
    const powers = super.reduce(spectra);
    const bits = bitsOf(powers);
    for (let i = 0; i < bits.length; i++) powers[i] = logOfBits(Math.max(bits[i], FLOOR_BITS));
    return powers;
  }
}

/**
 * The fbank of a whole recording. Row `i` covers 25 ms from `10 i` ms on.
 *
 * @example
 * const { rows, columns } = fbank(new Float32Array(16_000)); // 98 by 80
 */
export function fbank(samples: Float32Array, settings?: MelSettings): Matrix {
  return runStage(new Fbank(settings), samples);
}
