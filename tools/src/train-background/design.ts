import { zeros, type Matrix } from '@whospoke/models';
import type { Band } from '@whospoke/pipeline';
import { SPECTRUM, type BandRange } from '@whospoke/pipeline/training';
import { chain } from '../channels/channel.js';
import {
  starved,
  microphone,
  noise,
  room,
  telephone,
  unchanged,
  type ChannelKind,
} from '../channels/band-powers.js';

export interface Detail {
  /** How many cepstra, c0 included, and how many of their slopes. */
  readonly cepstra: number;
  readonly slopes: number;
}

export interface ViewDesign extends Detail {
  readonly components: number;
  readonly sharpness: number;
  readonly directions: number;
  readonly share: number;
}

export interface Design {
  /** Every piece of speech is heard once through each of these. */
  readonly channels: readonly ChannelKind[];
  /** A clip finds its like in the cohort, so strangers in one room do not seem to be one person. */
  readonly cohortChannels: readonly ChannelKind[];
  readonly views: readonly ViewDesign[];
}

/** The envelope, which survives a change of pitch or mood. */
const COARSE = { components: 128, sharpness: 0.35, directions: 240, share: 0.6 };
/** The harmonics too, which survive a change of microphone or room. */
const FINE = { components: 128, sharpness: 0.28, directions: 240, share: 0.4 };

export const DESIGNS: Readonly<Record<Band, Design>> = {
  wide: {
    channels: [unchanged, noise, room, microphone],
    cohortChannels: [unchanged, noise, room, microphone, chain(room, noise)],
    views: [
      { ...COARSE, cepstra: 19, slopes: 18 },
      { ...FINE, cepstra: 45, slopes: 12 },
    ],
  },
  narrow: {
    channels: [unchanged, telephone, chain(noise, telephone), chain(room, telephone), starved],
    cohortChannels: [
      unchanged,
      telephone,
      chain(noise, telephone),
      chain(room, telephone),
      starved,
    ],
    views: [
      { ...COARSE, cepstra: 17, slopes: 15 },
      { ...FINE, cepstra: 29, slopes: 10 },
    ],
  },
};

/** The cosine transform from the features of some bands to cepstra and their slopes. */
export function cepstralBasis({ start, end }: BandRange, { cepstra, slopes }: Detail): Matrix {
  const basis = zeros(2 * SPECTRUM.bands, cepstra + slopes);
  for (let column = 0; column < basis.columns; column++) {
    const [firstRow, order] = column < cepstra ? [0, column] : [SPECTRUM.bands, column - cepstra];
    for (let band = start; band < end; band++) {
      const angle = (Math.PI * order * (band - start + 0.5)) / (end - start);
      basis.data[(firstRow + band) * basis.columns + column] = Math.cos(angle);
    }
  }
  return basis;
}
