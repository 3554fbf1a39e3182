import type { Matrix, Stage } from '../stage.js';

const LOOK_AHEAD_SECONDS = 0.1;
const SMOOTHING_SECONDS = 0.03;
const FLOOR_RISE_DB_PER_SECOND = 5;
const PEAK_FALL_DB_PER_SECOND = 15;
const RANGE_DB = 35;
const THRESHOLD_DB = 7;
const SILENCE = 1e-14;

const powerRatio = (decibels: number): number => 10 ** (decibels / 10);

/** Band powers to one flag per frame: 1 where the bands stand clear of their noise floors. */
export class SpeechDetector implements Stage<Matrix, Uint8Array> {
  private readonly smoothed: Float64Array;
  private readonly floors: Float64Array;
  private readonly lookAhead: number;
  private readonly waiting: Float32Array[] = [];
  private heard = 0;
  private peak = 0;

  /** `centersHz` gives the frequency of each column, ascending. */
  constructor(
    centersHz: readonly number[],
    private readonly hopSeconds: number,
  ) {
    this.smoothed = new Float64Array(centersHz.length);
    this.floors = new Float64Array(centersHz.length).fill(Infinity);
    this.lookAhead = Math.floor(LOOK_AHEAD_SECONDS / hopSeconds);
  }

  push({ rows, columns, data }: Matrix): Uint8Array {
    const flags: number[] = [];
    for (let row = 0; row < rows; row++) {
      const powers = data.slice(row * columns, (row + 1) * columns);
      this.track(powers);
      if (this.waiting.push(powers) > this.lookAhead) flags.push(this.judge(this.waiting.shift()!));
    }
    return Uint8Array.from(flags);
  }

  finish(): Uint8Array {
    return Uint8Array.from(this.waiting.splice(0), (powers) => this.judge(powers));
  }

  private track(powers: Float32Array): void {
    const total = powers.reduce((sum, power) => sum + power, 0);
    this.peak = Math.max(total, this.peak / powerRatio(PEAK_FALL_DB_PER_SECOND * this.hopSeconds));
    if (total < SILENCE) return;
    const weight = Math.max(1 / ++this.heard, this.hopSeconds / SMOOTHING_SECONDS);
    const rise = powerRatio(FLOOR_RISE_DB_PER_SECOND * this.hopSeconds);
    for (let band = 0; band < powers.length; band++) {
      this.smoothed[band] += weight * (powers[band] - this.smoothed[band]);
      this.floors[band] = Math.min(this.floors[band] * rise, this.smoothed[band] + SILENCE);
    }
  }

  private judge(powers: Float32Array): number {
    const total = powers.reduce((sum, power) => sum + power, 0);
    const excess = powers.reduce((sum, power, band) => sum + power / this.floors[band], 0);
    const isLoud = total * powerRatio(RANGE_DB) > this.peak;
    return Number(isLoud && excess / powers.length > powerRatio(THRESHOLD_DB));
  }
}
