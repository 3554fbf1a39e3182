import {
  type FlaggedFrames,
  Cepstrum,
  Deltas,
  MelSpectrogram,
  Pipe,
  SpeechFlagger,
  joinFrames,
  takeEighthRoots,
  type Stage,
} from '@whospoke/dsp';
import { sliceRows, stackRows, zeros, type Matrix } from '@whospoke/models';
import { BANDS, EMPHASIS, FRAME_SECONDS, SPECTRUM } from './bands.js';
import { startVad } from './vad.js';

/** Band powers to features: each band's root, then each root's slope. Any clear sound is flagged. */
export function bandFeatures(): Stage<Matrix, FlaggedFrames> {
  return new SpeechFlagger(
    SPECTRUM,
    new Pipe(new Compressor(), new Deltas(SPECTRUM.bands), stackRows),
  );
}

/** Samples to features, with any clear sound flagged. */
export function soundFrames(): Stage<Float32Array, FlaggedFrames> {
  return new Pipe(new MelSpectrogram(SPECTRUM), bandFeatures(), joinFrames);
}

/** Samples to features, with only speech flagged. */
export function frontEnd(): Stage<Float32Array, FlaggedFrames> {
  const sounds = soundFrames();
  const vad = startVad('speech');
  return { push: (samples) => vad(sounds.push(samples)), finish: () => vad(sounds.finish()) };
}

const COEFFICIENTS = 24;

/** MFCCs but for their scale, since the logarithm of a root is a fraction of the power's. */
export function cepstraOf({ rows, columns, data }: Matrix): Matrix {
  const { bands } = SPECTRUM;
  const roots = zeros(rows, bands);
  for (let row = 0; row < rows; row++) {
    roots.data.set(data.subarray(row * columns, row * columns + bands), row * bands);
  }
  return new Cepstrum({ bands, coefficients: COEFFICIENTS }).push(roots);
}

const LOOK_AHEAD_FRAMES = Math.round(0.1 / FRAME_SECONDS);
/** The peak fades by 6 dB a second, so that a quiet voice can follow a loud one. */
const PEAK_FADE = 10 ** (-0.6 * FRAME_SECONDS);
/** The weight of the newest frame in the level, low enough that a click is no peak. */
const ATTACK = 0.3;
/** Keeps digital silence from being divided by 0. */
const LEAST_PEAK = 1e-12;
/** Half of the emphasis, between the loudness of vowels and that of hiss. */
const LOUDNESS_WEIGHTS = EMPHASIS.map(Math.sqrt);

/**
 * Band powers to the eighth root of their share of the recent peak loudness. A logarithm would
 * stretch the valleys of the spectrum, which noise fills first; a root leaves the peaks in charge.
 */
class Compressor implements Stage<Matrix, Matrix> {
  private held = zeros(0, EMPHASIS.length);
  private level = 0;
  private peak = LEAST_PEAK;

  push(powers: Matrix): Matrix {
    const waiting = stackRows([this.held, powers]);
    const gains = new Float32Array(Math.max(0, waiting.rows - LOOK_AHEAD_FRAMES));
    for (let row = this.held.rows; row < waiting.rows; row++) {
      this.hear(waiting, row);
      if (row >= LOOK_AHEAD_FRAMES) gains[row - LOOK_AHEAD_FRAMES] = 1 / this.peak;
    }
    return this.release(waiting, gains);
  }

  finish(): Matrix {
    return this.release(this.held, new Float32Array(this.held.rows).fill(1 / this.peak));
  }

  /** Only the telephone band counts, so that its roots do not depend on the bandwidth. */
  private hear({ columns, data }: Matrix, row: number): void {
    const { start, end } = BANDS.narrow;
    let loudness = 0;
    for (let band = start, at = row * columns + start; band < end; band++, at++) {
      loudness += data[at] * LOUDNESS_WEIGHTS[band];
    }
    this.level += ATTACK * (loudness - this.level);
    this.peak = Math.max(this.level, this.peak * PEAK_FADE, LEAST_PEAK);
  }

  /** Compresses the rows that have a gain, and holds the rest. */
  private release(waiting: Matrix, gains: Float32Array): Matrix {
    const roots = sliceRows(waiting, 0, gains.length);
    takeEighthRoots(roots, EMPHASIS, gains);
    this.held = sliceRows(waiting, roots.rows, waiting.rows);
    return roots;
  }
}
