import type { Matrix, Stage } from '../stage.js';
import { Framer, frameLayout, type FrameRun, type FrameSettings } from './framer.js';
import { memoize } from './memoize.js';
import { Periodogram } from './periodogram.js';
import { BLOCK_ROWS, zeroRows } from './rows.js';
import type { WindowName } from './windows.js';

const periodogramFor = memoize(
  (window: WindowName, frameMs: number, hopMs: number, preemphasis: number) =>
    new Periodogram(window, frameLayout({ window, frameMs, hopMs }), preemphasis),
);

/** Samples at the working rate to one row per frame: the power of each of the FFT's bins. */
export class Spectrogram implements Stage<Float32Array, Matrix> {
  private readonly framer: Framer;
  private readonly periodogram: Periodogram;

  constructor(settings: FrameSettings) {
    const { window, frameMs, hopMs, preemphasis = 0, snipEdges } = settings;
    this.framer = new Framer(frameLayout(settings), snipEdges);
    this.periodogram = periodogramFor(window, frameMs, hopMs, preemphasis);
  }

  push(samples: Float32Array): Matrix {
    return this.powersOf(this.framer.push(samples));
  }

  finish(): Matrix {
    return this.powersOf(this.framer.finish());
  }

  protected get columns(): number {
    return this.periodogram.bins;
  }

  /** What is kept of a block of spectra, while that is still in the processor's cache. */
  protected reduce(spectra: Matrix): Float32Array {
    return spectra.data;
  }

  private powersOf(run: FrameRun): Matrix {
    const powers = zeroRows(run.frames, this.columns);
    for (let first = 0; first < run.frames; first += BLOCK_ROWS) {
      powers.data.set(this.reduce(this.periodogram.of(run, first)), first * powers.columns);
    }
    return powers;
  }
}
