import { workspace, type Workspace } from '../kernel.js';
import { WORKING_RATE, type Matrix } from '../stage.js';
import { frameLayout, type FrameSettings } from './framer.js';
import { memoize } from './memoize.js';
import { BLOCK_ROWS, rowRange, zeroRows } from './rows.js';
import { Spectrogram } from './spectrogram.js';

/** Filters that the kernel applies side by side. */
const GROUP = 4;

/** Weighted sums of a spectrum's bins. Only the span of each filter that is not zero costs time. */
class FilterBank {
  readonly bands: number;
  private readonly space: Workspace<
    Record<'input' | 'weights' | 'output', Float32Array> & { spans: Uint32Array }
  >;

  /** `filters` has one row per band and one column per bin. */
  constructor(filters: Matrix) {
    this.bands = filters.rows;
    const spans: number[] = [];
    const weights: number[] = [];
    for (let first = 0; first < this.bands; first += GROUP) {
      const group = Array.from(
        { length: GROUP },
        (_, i) => rowRange(filters, first + i, first + i + 1).data,
      );
      const [start, end] = spanOf(group);
      spans.push(start, end);
      for (let bin = start; bin < end; bin++) weights.push(...group.map((row) => row[bin] ?? 0));
    }
    this.space = workspace({
      input: new Float32Array(BLOCK_ROWS * filters.columns),
      spans: new Uint32Array(spans),
      weights: new Float32Array(weights),
      output: new Float32Array(BLOCK_ROWS * this.bands),
    });
  }

  /** The band powers of up to `BLOCK_ROWS` spectra, row after row. The next call overwrites them. */
  apply({ rows, columns, data }: Matrix): Float32Array {
    const { kernel, input, spans, weights, output } = this.space;
    input.set(data);
    for (let row = 0; row < rows; row++) {
      const from = input.byteOffset + row * columns * input.BYTES_PER_ELEMENT;
      const to = output.byteOffset + row * this.bands * output.BYTES_PER_ELEMENT;
      kernel.filter(from, spans.length / 2, spans.byteOffset, weights.byteOffset, to);
    }
    return output.subarray(0, rows * this.bands);
  }
}

/** An even number of bins, outside which all these filters are zero. */
function spanOf(filters: readonly Float32Array[]): [start: number, end: number] {
  const end = Math.max(...filters.map((filter) => filter.findLastIndex(Boolean) + 1));
  const firsts = filters.map((filter) => filter.findIndex(Boolean)).filter((bin) => bin >= 0);
  const start = Math.min(end, ...firsts);
  return [start, end + ((end - start) % 2)];
}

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

/**
 * The frequency at which each filter peaks, in Hz.
 *
 * @example
 * const hz = melCenters({ bands: 20, lowHz: 0, highHz: 8000 });
 */
export function melCenters({ bands, lowHz, highHz }: MelScale): number[] {
  if (!(Number.isInteger(bands) && bands > 0 && lowHz >= 0 && lowHz < highHz)) {
    throw new RangeError(`Cannot lay ${bands} mel filters from ${lowHz} to ${highHz} Hz.`);
  }
  const step = (toMel(highHz) - toMel(lowHz)) / (bands + 1);
  const low = toMel(lowHz);
  return new Array(bands).fill(0).map((_, band) => toHz(low + (band + 1) * step));
}

/**
 * One row per filter, one column per bin of an FFT of `fftSize` points.
 *
 * @example
 * const filters = melFilters({ bands: 20, lowHz: 0, highHz: 8000 }, 512);
 */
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

/**
 * Samples at the working rate to one row of mel band powers per frame.
 *
 * @example
 * const powers = runStage(new MelSpectrogram({ ...HC_GMM_FEATURES, bands: 40 }), samples);
 */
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
