import type { Matrix, Stage } from '../stage.js';
import { bitsOf, logOfBits } from './logarithm.js';
import { melCenters } from './mel.js';
import { NoiseFloor } from './noise-floor.js';

/** Bands are pooled between these frequencies: wide enough for noise to be steady, above hum. */
const POOL_EDGES_HZ = melCenters({ bands: 13, lowHz: 0, highHz: 6000 });

const LOOK_AHEAD_SECONDS = 0.1;
/** The excess over the noise at which speech starts, and at which it goes on. */
const START_DB = 1.5;
const CONTINUE_DB = 0.6;
/** Anything that is over sooner is a click. */
const ONSET_SECONDS = 0.04;
const HANGOVER_SECONDS = 0.04;
/** Sound this far under the latest peak is breath or echo. The peak fades, for quieter voices. */
const RANGE_DB = 35;
const PEAK_FADE_DB_PER_SECOND = 15;
/** The power of all pools at about -110 dBFS, which is less than 16-bit audio can hold. */
const SILENT_POWER = 2e-7;
/** Frames this near to digital silence are mostly silent, and would drag the floor down. */
const SILENCE_GUARD_SECONDS = 0.015;

/** A pool holding less than this share of the power holds only leakage and rounding. */
const POOL_DEPTH = 1e-6;

const DB_PER_LOG = 10 / Math.LN10;

/** The column at which each pool starts, and last the one at which they end. */
function poolEdges(centersHz: readonly number[]): Int32Array {
  const edges: number[] = [];
  let column = 0;
  for (const edgeHz of POOL_EDGES_HZ) {
    while (column < centersHz.length && centersHz[column] < edgeHz) column++;
    if (column !== edges.at(-1)) edges.push(column);
  }
  return new Int32Array(edges);
}

/**
 * Energy-based voice activity detection (VAD).
 *
 * Band powers, on the scale of `Spectrogram`, to one flag per frame: 1 where sound stands clear of
 * the noise floor in the bands of speech. Loudness does not matter, and steady noise, hum and tones
 * are not speech; music and other changing sounds are. Flags lag at most 0.1 s behind the input.
 *
 * @example
 * const vad = new SpeechDetector(melCenters(settings), hopSeconds(settings));
 * const isSpeech = vad.push(new MelSpectrogram(settings).push(samples));
 */
export class SpeechDetector implements Stage<Matrix, Uint8Array> {
  private readonly columns: number;
  private readonly edges: Int32Array;
  private readonly pools: number;
  private readonly floor: NoiseFloor;
  private readonly lookAhead: number;
  private readonly onset: number;
  private readonly hangover: number;
  private readonly guard: number;
  private readonly peakFade: number;
  /** A ring of the latest frames: each pool's level, then the level of all together, in dB. */
  private readonly levels: Float32Array;
  private readonly levelBits: Int32Array;
  private received = 0;
  private flagged = 0;
  private lastSilence = -Infinity;
  private lastSpeech = -Infinity;
  private peak = -Infinity;

  /** `centersHz` gives the frequency of each column, ascending. */
  constructor(centersHz: readonly number[], hopSeconds: number) {
    const frames = (seconds: number): number => Math.round(seconds / hopSeconds);
    this.columns = centersHz.length;
    this.edges = poolEdges(centersHz);
    this.pools = this.edges.length - 1;
    if (this.pools === 0) throw new RangeError('No band lies among the frequencies of speech.');
    this.floor = new NoiseFloor(this.pools, hopSeconds);
    this.lookAhead = Math.floor(LOOK_AHEAD_SECONDS / hopSeconds);
    this.onset = frames(ONSET_SECONDS);
    this.hangover = frames(HANGOVER_SECONDS);
    this.guard = Math.min(this.lookAhead, Math.ceil(SILENCE_GUARD_SECONDS / hopSeconds));
    this.peakFade = PEAK_FADE_DB_PER_SECOND * hopSeconds;
    this.levels = new Float32Array((this.lookAhead + 1) * (this.pools + 1));
    this.levelBits = bitsOf(this.levels);
  }

  push({ rows, columns, data }: Matrix): Uint8Array {
    if (columns !== this.columns) {
      throw new RangeError(`This detector takes ${this.columns} bands, not ${columns}.`);
    }
    const flags = new Uint8Array(Math.max(0, this.received + rows - this.lookAhead - this.flagged));
    for (let row = 0, filled = 0; row < rows; row++) {
      this.hear(data, row * columns);
      if (this.received > this.lookAhead) flags[filled++] = this.flagNext();
    }
    return flags;
  }

  finish(): Uint8Array {
    return new Uint8Array(this.received - this.flagged).map(() => this.flagNext());
  }

  private slotOf(frame: number): number {
    return (frame % (this.lookAhead + 1)) * (this.pools + 1);
  }

  private hear(powers: Float32Array, from: number): void {
    const { edges, pools, levels, levelBits, guard } = this;
    const frame = this.received++;
    const slot = this.slotOf(frame);
    let total = 0;
    for (let pool = 0; pool < pools; pool++) {
      let power = 0;
      for (let at = from + edges[pool], end = from + edges[pool + 1]; at < end; at++) {
        power += powers[at];
      }
      levels[slot + pool] = power;
      total += power;
    }
    levels[slot + pools] = total;
    for (let at = slot; at <= slot + pools; at++) {
      levels[at] += total * POOL_DEPTH;
      levels[at] = DB_PER_LOG * logOfBits(levelBits[at]);
    }
    if (total < SILENT_POWER) {
      this.lastSilence = frame;
      levels[slot + pools] = -Infinity;
    }
    if (frame >= guard && frame - this.lastSilence > 2 * guard) {
      this.floor.add(levels, this.slotOf(frame - guard));
    }
  }

  private flagNext(): number {
    const frame = this.flagged++;
    const level = this.levels[this.slotOf(frame) + this.pools];
    this.peak = Math.max(level, this.peak - this.peakFade);
    if (level <= this.peak - RANGE_DB) return 0;
    const isOngoing = frame - this.lastSpeech <= this.hangover;
    const isClear = this.excess(frame) > CONTINUE_DB && (isOngoing || this.lasts(frame));
    if (isClear) this.lastSpeech = frame;
    return Number(isClear || isOngoing);
  }

  private lasts(frame: number): boolean {
    const later = frame + this.onset;
    return later < this.received && this.excess(later) > START_DB;
  }

  private excess(frame: number): number {
    return this.floor.excess(this.levels, this.slotOf(frame));
  }
}
