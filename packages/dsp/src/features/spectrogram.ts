import type { Matrix, Stage } from '../stage.js';
import type { FilterBank } from './filter-bank.js';
import { Framer, frameLayout, type FrameSettings, type FrameVisitor } from './framer.js';
import { periodogramFor, type Periodogram } from './periodogram.js';
import { zeroRows } from './rows.js';

/**
 * Samples at the working rate to one row of powers per frame: the FFT's bins from 0 Hz to half the
 * rate or, more cheaply than filtering those afterwards, the bands of `filters`.
 */
export class Spectrogram implements Stage<Float32Array, Matrix> {
  private readonly framer: Framer;
  private readonly periodogram: Periodogram;
  private readonly columns: number;

  constructor(
    settings: FrameSettings,
    private readonly filters?: FilterBank,
  ) {
    const layout = frameLayout(settings);
    const bins = layout.fftSize / 2 + 1;
    filters?.checkBins(bins);
    this.framer = new Framer(layout);
    this.periodogram = periodogramFor(settings.window, layout.length, layout.fftSize);
    this.columns = filters?.bands ?? bins;
  }

  push(samples: Float32Array): Matrix {
    const powers = zeroRows(this.framer.countOnPush(samples.length), this.columns);
    this.framer.push(samples, this.writerTo(powers));
    return powers;
  }

  finish(): Matrix {
    const powers = zeroRows(this.framer.countOnFinish(), this.columns);
    this.framer.finish(this.writerTo(powers));
    return powers;
  }

  private writerTo({ columns, data }: Matrix): FrameVisitor {
    const { periodogram, filters } = this;
    return (samples, offset, row) => {
      const spectrum = periodogram.of(samples, offset);
      data.set(filters?.bandsOf(spectrum) ?? spectrum, row * columns);
    };
  }
}
