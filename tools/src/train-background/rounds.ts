import { sliceRows, type Matrix, type Random } from '@whospoke/models';
import type { Band } from '@whospoke/pipeline';
import { chain, logBetween } from '../channels/channel.js';
import {
  faintNoise,
  microphone,
  noise,
  room,
  telephone,
  unchanged,
  type ChannelKind,
} from '../channels/band-powers.js';
import { framesIn, speechOfPowers, type Speaker } from './corpus.js';

/** A set-up that everyone shares, and what else may happen to each clip. */
export type Round = readonly [shared: ChannelKind, perClip: ChannelKind];

/** Strangers who share a poor set-up with the enrolled are the ones most easily taken for them. */
export const ROUNDS: Readonly<Record<Band, readonly Round[]>> = {
  wide: [
    [unchanged, unchanged],
    [unchanged, unchanged],
    [unchanged, microphone],
    [unchanged, room],
    [unchanged, noise],
    [microphone, unchanged],
    [room, unchanged],
    [faintNoise, unchanged],
  ],
  narrow: [
    [unchanged, telephone],
    [unchanged, telephone],
    [unchanged, chain(noise, telephone)],
    [telephone, unchanged],
    [chain(room, telephone), unchanged],
  ],
};

const ENROLLMENT_SECONDS = [7, 60] as const;
const CLIP_SECONDS = [1.2, 2, 3, 3, 5, 10, 30];
const LEAST_ENROLLED_SECONDS = 4;
const LEAST_CLIP_SECONDS = 0.8;

export interface Person {
  readonly enrollment: Matrix;
  readonly clips: readonly Matrix[];
}

/** The speech that a round enrols and tests, through one draw of its shared set-up. */
export function hearRound(
  speakers: readonly Speaker[],
  [sharedKind, perClip]: Round,
  random: Random,
): Person[] {
  const divided = speakers.map((speaker) => divide(speaker, sharedKind === unchanged, random));
  const shared = sharedKind(random);
  return divided
    .map(({ enrollment, clips }) => ({
      enrollment: speechOfPowers(shared(enrollment)),
      clips: clips
        .map((clip) => speechOfPowers(shared(perClip(random)(clip))))
        .filter(({ rows }) => rows >= framesIn(LEAST_CLIP_SECONDS)),
    }))
    .filter(({ enrollment }) => enrollment.rows >= framesIn(LEAST_ENROLLED_SECONDS));
}

/** Clips come from the other recordings where there are any, since that is everyday use. */
function divide([first, ...others]: Speaker, isPlain: boolean, random: Random): Person {
  const wanted = framesIn(logBetween(random, ...ENROLLMENT_SECONDS));
  const end = Math.min(wanted, others.length > 0 ? first.rows : Math.floor(0.7 * first.rows));
  const sources = others.length > 0 ? others : [sliceRows(first, end, first.rows)];
  const clips = Array.from({ length: others.length > 0 && isPlain ? 8 : 2 }, () => {
    const source = sources[random.below(sources.length)];
    const length = Math.min(source.rows, framesIn(CLIP_SECONDS[random.below(CLIP_SECONDS.length)]));
    const start = random.below(source.rows - length + 1);
    return sliceRows(source, start, start + length);
  });
  return { enrollment: sliceRows(first, 0, end), clips };
}
