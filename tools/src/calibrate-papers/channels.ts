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
    for (let i = 0; i < halved.length; i++) halved[i] = Math.round(halved[i] * 2 ** 15) / 2 ** 15;
    return loadAudio({ samples: halved, sampleRate: WORKING_RATE / 2 });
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
