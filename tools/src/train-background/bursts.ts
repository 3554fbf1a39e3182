import { WORKING_RATE } from '@whospoke/dsp';
import type { Random } from '@whospoke/models';
import { between, logBetween } from './spectra.js';

/** Made-up noise that comes and goes: clicks, knocks, drums, breaths or waves. */
export function randomBursts(seconds: number, random: Random): Float32Array {
  // In samples.
  const gap = logBetween(random, 0.06, 1) * WORKING_RATE;
  const fall = logBetween(random, 30, gap);
  const rise = random.uniform() < 0.6 ? 1 : logBetween(random, 1, fall);
  const unevenness = random.uniform();
  const floor = logBetween(random, 1e-3, 0.3);
  /** From white noise at 0 to a rumble near 1. */
  const dullness = 1 - logBetween(random, 0.01, 1);

  const samples = new Float32Array(seconds * WORKING_RATE);
  let [next, drive, envelope, noise] = [between(random, 0, gap), 0, 0, 0];
  for (let i = 0; i < samples.length; i++) {
    if (i >= next) {
      drive += Math.exp(unevenness * random.normal());
      next += gap * Math.exp(unevenness * random.normal());
    }
    drive -= drive / fall;
    envelope += (drive - envelope) / rise;
    noise = dullness * noise + random.uniform() - 0.5;
    samples[i] = 0.05 * (floor + envelope) * noise;
  }
  return samples;
}
