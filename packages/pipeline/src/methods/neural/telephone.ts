import { Resampler, WORKING_RATE, joinSamples } from '@whospoke/dsp';

const LINE_RATE = 8000;
const PASS_BAND_HZ = [250, 3500] as const;
/** Of G.711's μ-law. */
const MU = 255;
const STEPS = 127;

/** Speech as a telephone line would pass it: 8 kHz, a band-pass and 8-bit μ-law. */
export function telephoneCopy(samples: Float32Array): Float32Array {
  const passed = samples.slice();
  butterworth(passed, 'high-pass', PASS_BAND_HZ[0]);
  butterworth(passed, 'low-pass', PASS_BAND_HZ[1]);
  const line = resampled(passed, WORKING_RATE, LINE_RATE);
  const logRange = Math.log1p(MU);
  for (let i = 0; i < line.length; i++) {
    const code = Math.round((STEPS * Math.log1p(MU * Math.abs(line[i]))) / logRange);
    line[i] = (Math.sign(line[i]) * Math.expm1((code * logRange) / STEPS)) / MU;
  }
  return resampled(line, LINE_RATE, WORKING_RATE);
}

export function resampled(samples: Float32Array, fromRate: number, toRate: number): Float32Array {
  const resampler = new Resampler(fromRate, toRate);
  return joinSamples([resampler.push(samples), resampler.finish()]);
}

/** A second-order Butterworth filter, in place. */
export function butterworth(
  samples: Float32Array,
  kind: 'low-pass' | 'high-pass',
  cutoffHz: number,
): void {
  const warped = Math.tan((Math.PI * cutoffHz) / WORKING_RATE);
  const scale = 1 / (1 + Math.SQRT2 * warped + warped ** 2);
  const [b0, b1] =
    kind === 'low-pass' ? [scale * warped ** 2, 2 * scale * warped ** 2] : [scale, -2 * scale];
  const a1 = 2 * (warped ** 2 - 1) * scale;
  const a2 = (1 - Math.SQRT2 * warped + warped ** 2) * scale;
  for (let i = 0, first = 0, second = 0; i < samples.length; i++) {
    const input = samples[i];
    const output = (samples[i] = b0 * input + first);
    first = b1 * input - a1 * output + second;
    second = b0 * input - a2 * output;
  }
}
