import { sliceRows, type Matrix, type Random } from '@whospoke/models';
import {
  Gallery,
  Voiceprinter,
  glimpseInputs,
  type Bandwidth,
  type Population,
  type Trial,
} from '@whospoke/pipeline/training';
import type { Example } from '../logistic-regression.js';
import {
  chain,
  faintNoise,
  microphone,
  noise,
  room,
  telephone,
  unchanged,
  type Channel,
  type ChannelKind,
} from './channels.js';
import { framesIn, speechOfPowers, type Speaker } from './corpus.js';
import { logBetween } from './spectra.js';

/** One clip against a roster. `truth` is its speaker's place there, or −1 for a stranger. */
export interface Question {
  readonly trials: readonly Trial[];
  readonly truth: number;
}

export interface Examination {
  readonly questions: readonly Question[];
  readonly glimpses: readonly Example[];
}

/** A set-up that everyone shares, and what else may happen to each clip. */
type Round = readonly [shared: ChannelKind, perClip: ChannelKind];

/** Strangers who share a poor set-up with the enrolled are the ones most easily taken for them. */
const ROUNDS: Readonly<Record<Bandwidth, readonly Round[]>> = {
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

const ROSTER_SIZES = [1, 2, 3, 5, 10, 20, 50];
const ENROLLMENT_SECONDS = [7, 60] as const;
const CLIP_SECONDS = [1.2, 2, 3, 3, 5, 10, 30];
const LEAST_ENROLLED_SECONDS = 4;
const LEAST_CLIP_SECONDS = 0.8;
const GLIMPSE_FRAMES = framesIn(0.1);

/** Enrols speakers whom `population` has not heard, and tries clips of theirs against each other. */
export function examine(
  speakers: readonly Speaker[],
  population: Population,
  bandwidth: Bandwidth,
  random: Random,
): Examination {
  const printer = new Voiceprinter(population);
  const questions: Question[] = [];
  const glimpses: Example[] = [];
  for (const [sharedKind, perClip] of ROUNDS[bandwidth]) {
    const people = speakers
      .map((speaker) => divide(speaker, sharedKind === unchanged, random))
      .map(heardThrough(sharedKind(random), perClip, random))
      .filter(({ enrollment }) => enrollment.rows >= framesIn(LEAST_ENROLLED_SECONDS));
    const prints = people.map(({ enrollment }) =>
      printer.voiceprint(printer.sample(printer.statistics(enrollment))),
    );
    const gallery = new Gallery(prints);
    people.forEach(({ clips }, owner) => {
      for (const clip of clips) {
        const trials = gallery.trials(printer.sample(printer.statistics(clip)));
        for (const size of ROSTER_SIZES) questions.push(...ask(trials, owner, size, random));
        const start = random.below(clip.rows - GLIMPSE_FRAMES);
        const cosines = gallery.cosines(
          printer.glimpse(sliceRows(clip, start, start + GLIMPSE_FRAMES)),
        );
        for (const candidate of new Set([owner, ...random.sample(prints.length, 4)])) {
          const inputs = glimpseInputs(cosines[candidate]);
          glimpses.push({ inputs, isTarget: candidate === owner });
        }
      }
    });
  }
  return { questions, glimpses };
}

interface Person {
  readonly enrollment: Matrix;
  readonly clips: readonly Matrix[];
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

function heardThrough(
  shared: Channel,
  perClip: ChannelKind,
  random: Random,
): (person: Person) => Person {
  return ({ enrollment, clips }) => ({
    enrollment: speechOfPowers(shared(enrollment)),
    clips: clips
      .map((clip) => speechOfPowers(shared(perClip(random)(clip))))
      .filter(({ rows }) => rows >= framesIn(LEAST_CLIP_SECONDS)),
  });
}

/** The clip against two random rosters of one size: with its speaker, and without. */
function ask(all: readonly Trial[], owner: number, size: number, random: Random): Question[] {
  if (all.length <= size) return [];
  const strangers = [...random.sample(all.length)].filter((i) => i !== owner).slice(0, size);
  const against = (roster: readonly number[]): Question => ({
    trials: roster.map((i) => all[i]),
    truth: roster.indexOf(owner),
  });
  return [against(strangers), against([owner, ...strangers.slice(1)])];
}
