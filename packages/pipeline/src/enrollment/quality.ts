import { WORKING_RATE } from '@whospoke/dsp';
import { peakOf } from '../store/speech.js';

const BLOCK = 0.02 * WORKING_RATE;
/** Of the peak. Well below 1, as resampling and lossy codecs ripple a clipped wave's flat top. */
const NEAR_PEAK = 0.75;
const MAX_SHARE_NEAR_PEAK = 0.015;
const MIN_RANGE_DB = 15;

export type Flaw = 'clipped' | 'noisy';

/** What is wrong with a recording of speech that still has its short pauses. */
export function flawsOf(samples: Float32Array): Flaw[] {
  const high = NEAR_PEAK * peakOf(samples);
  const powers = new Float64Array(Math.floor(samples.length / BLOCK));
  let nearPeak = 0;
  for (let block = 0; block < powers.length; block++) {
    let sum = 0;
    let squares = 0;
    for (let i = block * BLOCK; i < (block + 1) * BLOCK; i++) {
      sum += samples[i];
      squares += samples[i] * samples[i];
      if (Math.abs(samples[i]) > high) nearPeak++;
    }
    powers[block] = squares - (sum * sum) / BLOCK;
  }
  powers.sort();
  const quantile = (share: number): number => powers[Math.floor(share * powers.length)];
  const rangeDb = 10 * Math.log10(quantile(0.9) / quantile(0.05));

  const flaws: Flaw[] = [];
  if (nearPeak > MAX_SHARE_NEAR_PEAK * samples.length) flaws.push('clipped');
  if (rangeDb < MIN_RANGE_DB) flaws.push('noisy');
  return flaws;
}
