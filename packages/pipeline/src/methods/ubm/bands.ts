import { WORKING_RATE, hopSeconds, melCenters, type Matrix, type MelSettings } from '@whospoke/dsp';
import type { Band } from '../method.js';

/** The spectrum that everything in this method is read from. */
export const SPECTRUM: MelSettings = {
  frameMs: 25,
  hopMs: 10,
  window: 'hann',
  bands: 64,
  lowHz: 20,
  highHz: 7600,
};
export const FRAME_SECONDS = hopSeconds(SPECTRUM);
export const CENTERS_HZ: readonly number[] = melCenters(SPECTRUM);

/** Per band, the power gain of the usual pre-emphasis filter, 1 − 0.97 z⁻¹. */
export const EMPHASIS = Float32Array.from(
  CENTERS_HZ,
  (hz) => 1 + 0.97 ** 2 - 2 * 0.97 * Math.cos((2 * Math.PI * hz) / WORKING_RATE),
);

/** Bands from `start` up to `end`. */
export interface BandRange {
  readonly start: number;
  readonly end: number;
}

function bandsBetween(lowHz: number, highHz: number): BandRange {
  const countBelow = (limit: number): number => CENTERS_HZ.filter((hz) => hz < limit).length;
  return { start: countBelow(lowHz), end: countBelow(highHz) };
}

export const BANDS: Readonly<Record<Band, BandRange>> = {
  wide: bandsBetween(0, Infinity),
  narrow: bandsBetween(250, 3500),
};

/**
 * What low sample rates and bit rates lose first. Two voices that both lack it look alike to the
 * wide views, so they are compared on the narrow ones.
 */
const TREBLE = bandsBetween(6400, 7100);
/** Treble weaker than this, beside the telephone band, is only rounding and leakage. */
const LEAST_TREBLE = 0.4;

/** What the band of some speech is measured by, whatever rate its file claimed. It adds up. */
export function spareTreble(speech: Matrix): number {
  return sumOfMeans(speech, TREBLE) - LEAST_TREBLE * sumOfMeans(speech, BANDS.narrow);
}

export const bandOf = (spareTreble: number): Band => (spareTreble > 0 ? 'wide' : 'narrow');

const BASS_BANDS = BANDS.narrow.start;
/** In consonants, even a deep voice's bass falls under this share of the telephone band's mean. */
const BASS_DIP = 0.75;
const LEAST_DIPS_SHARE = 0.05;

/** Positive where the bass never dips: that is hum or rumble, and spoils the wide views. It adds up. */
export function excessBass(speech: Matrix): number {
  const { rows, columns, data } = speech;
  const dip = (BASS_DIP * BASS_BANDS * sumOfMeans(speech, BANDS.narrow)) / rows;
  let dips = 0;
  for (let row = 0; row < data.length; row += columns) {
    let bass = 0;
    for (let band = 0; band < BASS_BANDS; band++) bass += data[row + band];
    if (bass < dip) dips++;
  }
  return LEAST_DIPS_SHARE * rows - dips;
}

function sumOfMeans({ columns, data }: Matrix, { start, end }: BandRange): number {
  let sum = 0;
  for (let row = 0; row < data.length; row += columns) {
    for (let at = row + start; at < row + end; at++) sum += data[at];
  }
  return sum / (end - start);
}
