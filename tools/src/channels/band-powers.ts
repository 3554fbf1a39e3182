// Augmentation of band powers, since training takes many times more copies than could go through
// samples.ts. The ranges are wide, so that none is learnt by heart.
import { columnMoments, rowOf, sliceRows, zeros, type Matrix, type Random } from '@whospoke/models';
import { FRAME_SECONDS, SPECTRUM } from '@whospoke/pipeline/training';
import { between, logBetween, type ChannelKind as Kind } from './channel.js';
import {
  filtered,
  fluctuating,
  fromDecibels,
  meanPower,
  mixed,
  noiseOf,
  perBand,
} from './spectra.js';

/** What one recording set-up does to the band powers of all that passes through it. */
export type Channel = (powers: Matrix) => Matrix;
export type ChannelKind = Kind<Matrix>;

/** About one granule of MP3. */
const PATCH_FRAMES = 4;

export const unchanged: ChannelKind = () => (powers) => powers;

/** An uneven frequency response. One in five also loses its top, as lossy formats do. */
export const microphone: ChannelKind = (random) => {
  const response = ripple(random, 2.5);
  const topHz = random.uniform() < 0.2 ? between(random, 5300, 7500) : Infinity;
  const gains = perBand((hz, band) => response[band] / (1 + (hz / topHz) ** 60));
  return (powers) => filtered(powers, gains);
};

/** Muffled or tinny: a slope of 12 or 24 dB an octave, past the middle of the voice. */
export const muffled: ChannelKind = (random) => {
  const [lowHz, highHz] = [logBetween(random, 30, 800), logBetween(random, 1200, 8000)];
  const order = 1 + random.below(2);
  const gains = perBand((hz) => ((1 + (lowHz / hz) ** 4) * (1 + (hz / highHz) ** 4)) ** -order);
  return (powers) => filtered(powers, gains);
};

/** MP3 at a low bit rate, which leaves out patches that lie well under the loudest of their moment. */
export const starved: ChannelKind = (random) => {
  const least = fromDecibels(-between(random, 25, 45));
  const leak = fromDecibels(-between(random, 30, 60));
  return (powers) => {
    const kept = { ...powers, data: powers.data.slice() };
    for (let first = 0; first < kept.rows; first += PATCH_FRAMES) {
      const moment = sliceRows(kept, first, first + PATCH_FRAMES);
      const { mean } = columnMoments(moment);
      const limit = least * Math.max(...mean);
      const gains = perBand((_hz, band) =>
        mean.subarray(Math.max(0, band - 1), band + 2).some((power) => power >= limit) ? 1 : leak,
      );
      moment.data.set(filtered(moment, gains).data);
    }
    return kept;
  };
};

export const noise: ChannelKind = (random) => noiseAt(between(random, 3, 20), random);
/** What a place that is quiet enough to enrol in still has. */
export const faintNoise: ChannelKind = (random) => noiseAt(between(random, 15, 25), random);

/** Steady white noise, as from a cheap amplifier, up to as loud as the speech. */
export const hiss: ChannelKind = (random) => (powers) => {
  const level = fromDecibels(-between(random, 0, 20)) * meanPower(powers);
  const expected = noiseOf(ripple(random, 1), new Float32Array(powers.rows).fill(level));
  return mixed(powers, fluctuating(expected, random), random);
};

/** Coloured noise that swells and fades, this far under the speech. */
function noiseAt(decibels: number, random: Random): Channel {
  const share = fromDecibels(-decibels);
  const [kneeHz, slope] = [between(random, 100, 1000), between(random, 0, 2.5)];
  const density = ripple(random, 3);
  perBand((hz, band) => (density[band] *= (1 + hz / kneeHz) ** -slope));
  const restlessness = between(random, 0, 0.15);
  return (powers) => {
    let swell = 0;
    const swells = Array.from({ length: powers.rows }, () =>
      Math.exp((swell = 0.97 * swell + restlessness * random.normal())),
    );
    const gain = (share * meanPower(powers) * powers.rows) / swells.reduce((a, b) => a + b, 0);
    const levels = swells.map((level) => gain * level);
    return mixed(powers, fluctuating(noiseOf(density, levels), random), random);
  };
}

/** Reverberation of 0.2 to 0.9 s, heard from near or far through a duller microphone. */
export const room: ChannelKind = (random) => {
  const decay = fromDecibels((-60 * FRAME_SECONDS) / between(random, 0.2, 0.9));
  const share = fromDecibels(between(random, -10, 4));
  const modes = perBand(() => (1 - decay) * share * Math.exp(0.25 * random.normal()));
  const [cornerHz, slope] = [between(random, 800, 8000), random.uniform()];
  const response = ripple(random, 1.5);
  const gains = perBand((hz, band) => response[band] * (1 + (hz / cornerHz) ** 2) ** -slope);
  return (powers) => {
    const { columns, data } = filtered(powers, modes);
    const echo = zeros(powers.rows, columns);
    for (let at = 0; at < data.length - columns; at++) {
      echo.data[at + columns] = decay * echo.data[at] + data[at];
    }
    return filtered(mixed(powers, fluctuating(echo, random), random), gains);
  };
};

/** A band from about 300 to 3400 Hz, with a codec's noise: flat like G.711's, and shaped. */
export const telephone: ChannelKind = (random) => {
  const [lowHz, lowSlope] = [between(random, 150, 400), between(random, 1, 2)];
  const [highHz, highSlope] = [between(random, 3200, 3900), between(random, 0, 2)];
  const passed = perBand((hz) => (hz < 4000 ? 1 : 1e-6));
  const response = ripple(random, 1);
  const gains = perBand((hz, band) => {
    const loss = (1 + (lowHz / hz) ** 4) ** lowSlope * (1 + (hz / highHz) ** 4) ** highSlope;
    return (response[band] * passed[band]) / loss;
  });
  const flatShare = fromDecibels(-between(random, 25, 45));
  const shapedShare = fromDecibels(-between(random, 15, 50));
  return (powers) => {
    const line = filtered(powers, gains);
    const levels = Array.from({ length: line.rows }, (_, row) =>
      rowOf(line, row).reduce((sum, power) => sum + flatShare * power, 0),
    );
    const error = noiseOf(passed, levels);
    for (let at = 0; at < line.data.length; at++) error.data[at] += shapedShare * line.data[at];
    return mixed(line, fluctuating(error, random), random);
  };
};

/** Smooth random gains: eight cosines over the bands, the first with this deviation in decibels. */
export function ripple(random: Random, decibels: number): Float32Array {
  const heights = Array.from(
    { length: 8 },
    (_, i) => (decibels * random.normal()) / (i + 1) ** 0.7,
  );
  return perBand((_hz, band) => {
    const angle = (Math.PI * band) / (SPECTRUM.bands - 1);
    return fromDecibels(
      heights.reduce((sum, height, i) => sum + height * Math.cos((i + 1) * angle), 0),
    );
  });
}
