// These work on samples, as each paper has its own bands. ubm's trainer degrades ubm's band powers.
import { loadAudio, WORKING_RATE } from '@whospoke/dsp';
import { columnMoments, type Random } from '@whospoke/models';

/** What one recording set-up does to all speech that passes through it. */
export type Channel = (samples: Float32Array) => Promise<Float32Array> | Float32Array;

/** Strangers who share a poor set-up with the enrolled are the ones most easily taken for them. */
export const CHANNELS: readonly ((random: Random) => Channel)[] = [unchanged, narrowband, noisy];

function unchanged(): Channel {
  return (samples) => samples;
}

/** As a 16-bit file at 8 kHz. */
function narrowband(): Channel {
  return async (samples) => {
    const halved = await loadAudio({ samples, sampleRate: 2 * WORKING_RATE });
    return loadAudio({ samples: roundTo16Bits(halved), sampleRate: WORKING_RATE / 2 });
  };
}

/** Steady noise, from white to a rumble, 10 to 25 dB under the speech. */
function noisy(random: Random): Channel {
  const memory = 1 - 0.02 ** random.uniform();
  const share = 10 ** (-(10 + 15 * random.uniform()) / 20);
  return (samples) => {
    const level = Math.sqrt(
      columnMoments({ rows: samples.length, columns: 1, data: samples }).variance[0],
    );
    // A uniform number has variance 1/12, and the filter multiplies that by 1/(1 − memory²).
    const gain = share * level * Math.sqrt(12 * (1 - memory ** 2));
    const mixed = new Float32Array(samples.length);
    for (let i = 0, noise = 0; i < mixed.length; i++) {
      noise = memory * noise + random.uniform() - 0.5;
      mixed[i] = samples[i] + gain * noise;
    }
    return mixed;
  };
}

/** A band of any width and steepness. The background never hears it, like most users' set-ups. */
export function unfamiliar(random: Random): Channel {
  const lowHz = 100 + 400 * random.uniform();
  const highHz = 2500 + 3500 * random.uniform();
  const passes = 1 + random.below(4);
  return (samples) => {
    const filtered = samples.slice();
    for (let pass = 0; pass < passes; pass++) {
      filter(filtered, 'high-pass', lowHz);
      filter(filtered, 'low-pass', highHz);
    }
    return roundTo16Bits(filtered);
  };
}

/** A second-order Butterworth filter, in place. */
function filter(samples: Float32Array, kind: 'low-pass' | 'high-pass', cutoffHz: number): void {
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

function roundTo16Bits(samples: Float32Array): Float32Array {
  for (let i = 0; i < samples.length; i++) samples[i] = Math.round(samples[i] * 2 ** 15) / 2 ** 15;
  return samples;
}
