import { WORKING_RATE, type Matrix } from '../stage.js';
import { FilterBank } from './filter-bank.js';
import { frameLayout, type FrameSettings } from './framer.js';
import { memoize } from './memoize.js';
import { zeroRows } from './rows.js';
import { Spectrogram } from './spectrogram.js';

/** Triangular filters of height 1, evenly spaced on HTK's mel scale. */
export interface MelScale {
  readonly bands: number;
  /** Where the first triangle starts. */
  readonly lowHz: number;
  /** Where the last triangle ends. */
  readonly highHz: number;
  /** The axis along which a triangle's sides are straight: by default Hz, and in Kaldi mel. */
  readonly linearIn?: 'hz' | 'mel';
}

export interface MelSettings extends FrameSettings, MelScale {}

const toMel = (hz: number): number => Math.log1p(hz / 700);
const toHz = (mel: number): number => 700 * Math.expm1(mel);

/** The frequency at which each filter peaks, in Hz. */
export function melCenters({ bands, lowHz, highHz }: MelScale): number[] {
  if (!(Number.isInteger(bands) && bands > 0 && lowHz >= 0 && lowHz < highHz)) {
    throw new RangeError(`Cannot lay ${bands} mel filters from ${lowHz} to ${highHz} Hz.`);
  }
  const step = (toMel(highHz) - toMel(lowHz)) / (bands + 1);
  return Array.from({ length: bands }, (_, band) => toHz(toMel(lowHz) + (band + 1) * step));
}

/** One row per filter, one column per bin of an FFT of `fftSize` points. */
export function melFilters(scale: MelScale, fftSize: number): Matrix {
  const corners = [scale.lowHz, ...melCenters(scale), scale.highHz];
  const filters = zeroRows(scale.bands, fftSize / 2 + 1);
  const binHz = WORKING_RATE / fftSize;
  const warp = scale.linearIn === 'mel' ? toMel : (hz: number) => hz;
  for (let band = 0; band < filters.rows; band++) {
    const [low, peak, high] = corners.slice(band, band + 3);
    for (let bin = Math.ceil(low / binHz); bin * binHz < high && bin < filters.columns; bin++) {
      const at = warp(bin * binHz);
      const rising = (at - warp(low)) / (warp(peak) - warp(low));
      const falling = (warp(high) - at) / (warp(high) - warp(peak));
      filters.data[band * filters.columns + bin] = Math.min(rising, falling);
    }
  }
  return filters;
}

const melBankFor = memoize(
  (bands: number, lowHz: number, highHz: number, linearIn: 'hz' | 'mel', fftSize: number) =>
    new FilterBank(melFilters({ bands, lowHz, highHz, linearIn }, fftSize)),
);

/** Samples at the working rate to one row of mel band powers per frame. */
export class MelSpectrogram extends Spectrogram {
  private readonly filters: FilterBank;

  constructor(settings: MelSettings) {
    super(settings);
    const { bands, lowHz, highHz, linearIn = 'hz' } = settings;
    this.filters = melBankFor(bands, lowHz, highHz, linearIn, frameLayout(settings).fftSize);
  }

  protected override get columns(): number {
    return this.filters.bands;
  }

  protected override reduce(spectra: Matrix): Float32Array {
    return this.filters.apply(spectra);
  }
}
