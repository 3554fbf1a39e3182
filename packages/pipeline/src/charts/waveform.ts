import { WORKING_RATE } from '@whospoke/dsp';

const MAX_PEAKS = 2048;

/** The outline of a recording, as plain data. */
export interface Envelope {
  readonly secondsPerPeak: number;
  /** The largest magnitude in each stretch. */
  readonly peaks: readonly number[];
}

/**
 * Outlines audio of any length in constant memory, by halving its resolution when it is full.
 *
 * @example
 * const outline = new Waveform();
 * for await (const samples of readAudio(source)) outline.push(samples);
 * const envelope = outline.envelope();
 */
export class Waveform {
  private readonly peaks = new Float32Array(MAX_PEAKS);
  private samplesPerPeak = 16;
  private length = 0;

  constructor(private readonly sampleRate: number = WORKING_RATE) {}

  push(samples: Float32Array): void {
    for (let at = 0; at < samples.length;) {
      if (this.length === MAX_PEAKS * this.samplesPerPeak) this.halve();
      const index = Math.floor(this.length / this.samplesPerPeak);
      const count = Math.min(samples.length - at, (index + 1) * this.samplesPerPeak - this.length);
      let peak = this.peaks[index];
      for (const end = at + count; at < end; at++) peak = Math.max(peak, Math.abs(samples[at]));
      this.peaks[index] = peak;
      this.length += count;
    }
  }

  /** The outline so far. */
  envelope(): Envelope {
    return {
      secondsPerPeak: this.samplesPerPeak / this.sampleRate,
      peaks: [...this.peaks.subarray(0, Math.ceil(this.length / this.samplesPerPeak))],
    };
  }

  private halve(): void {
    const { peaks } = this;
    for (let i = 0; i < MAX_PEAKS / 2; i++) peaks[i] = Math.max(peaks[2 * i], peaks[2 * i + 1]);
    peaks.fill(0, MAX_PEAKS / 2);
    this.samplesPerPeak *= 2;
  }
}
