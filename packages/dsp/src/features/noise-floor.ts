const SMOOTHING_SECONDS = 0.04;
/** How far above its least level mere noise commonly strays: at first, and once it is well known. */
const FIRST_MARGIN_DB = 2;
const MARGIN_DB = 8;
const MARGIN_BLOCKS = 8;
const BLOCK_SECONDS = 0.1;
/** Long enough to hold a pause, or at least a closure, in nearly any speech. */
const MEMORY_BLOCKS = 16;
/** Speech never stays within `STEADY_RANGE_DB` for this many blocks; noise and tones do. */
const STEADY_BLOCKS = 4;
const STEADY_RANGE_DB = 7;

/**
 * Follows each band's noise floor as the least of its smoothed level over the last second or two.
 * A steady sound becomes the floor much sooner, so a fan that starts up is not speech for long.
 */
export class NoiseFloor {
  /** Per band, in dB. Infinite until enough has been heard. */
  private readonly levels: Float64Array;
  private readonly smoothed: Float64Array;
  /** Extremes of `smoothed`, band after band, for each block in a ring. */
  private readonly lows: Float64Array;
  private readonly highs: Float64Array;
  private readonly blockFrames: number;
  private readonly smoothingFrames: number;
  private heard = 0;
  private blockStart = 0;

  constructor(bands: number, hopSeconds: number) {
    this.levels = new Float64Array(bands).fill(Infinity);
    this.smoothed = new Float64Array(bands);
    this.lows = new Float64Array(MEMORY_BLOCKS * bands).fill(Infinity);
    this.highs = new Float64Array(MEMORY_BLOCKS * bands).fill(-Infinity);
    this.blockFrames = Math.ceil(BLOCK_SECONDS / hopSeconds);
    this.smoothingFrames = Math.max(1, SMOOTHING_SECONDS / hopSeconds);
  }

  /** Hears the frame whose levels, in dB, start at `frames[from]`. */
  add(frames: Float32Array, from: number): void {
    const { levels, smoothed, lows, highs, blockStart } = this;
    const weight = 1 / Math.min(++this.heard, this.smoothingFrames);
    const isSettled = this.heard >= this.smoothingFrames - 1;
    for (let band = 0; band < levels.length; band++) {
      const level = (smoothed[band] += weight * (frames[from + band] - smoothed[band]));
      if (!isSettled) continue;
      if (level < levels[band]) levels[band] = level;
      if (level < lows[blockStart + band]) lows[blockStart + band] = level;
      if (level > highs[blockStart + band]) highs[blockStart + band] = level;
    }
    if (this.heard % this.blockFrames === 0) this.nextBlock();
  }

  /** By how many dB the frame at `frames[from]` stands clear of the noise, averaged over bands. */
  excess(frames: Float32Array, from: number): number {
    const { levels } = this;
    if (levels[0] === Infinity) return 0;
    const known = Math.min(1, this.heard / (MARGIN_BLOCKS * this.blockFrames));
    const margin = FIRST_MARGIN_DB + known * (MARGIN_DB - FIRST_MARGIN_DB);
    let sum = 0;
    for (let band = 0; band < levels.length; band++) {
      const over = frames[from + band] - levels[band] - margin;
      // Twice the positive part, without a branch that the processor would often guess wrong.
      sum += over + Math.abs(over);
    }
    return sum / 2 / levels.length;
  }

  private nextBlock(): void {
    const { levels, lows, highs } = this;
    const bands = levels.length;
    const forgotten = this.isSteady() ? MEMORY_BLOCKS - STEADY_BLOCKS : 1;
    this.blockStart = (this.blockStart + bands) % lows.length;
    for (let i = 0; i < forgotten * bands; i++) {
      const at = (this.blockStart + i) % lows.length;
      lows[at] = Infinity;
      highs[at] = -Infinity;
    }
    for (let band = 0; band < bands; band++) {
      let least = Infinity;
      for (let at = band; at < lows.length; at += bands) if (lows[at] < least) least = lows[at];
      levels[band] = least;
    }
  }

  private isSteady(): boolean {
    const { levels, lows, highs, blockStart } = this;
    const bands = levels.length;
    let ranges = 0;
    for (let band = 0; band < bands; band++) {
      let low = Infinity;
      let high = -Infinity;
      for (let age = 0; age < STEADY_BLOCKS; age++) {
        const at = (blockStart - age * bands + band + lows.length) % lows.length;
        low = Math.min(low, lows[at]);
        high = Math.max(high, highs[at]);
      }
      ranges += high - low;
    }
    return ranges < STEADY_RANGE_DB * bands;
  }
}
