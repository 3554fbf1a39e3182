import { sliceRows, type Matrix, type Random } from '@whospoke/models';
import type { Band } from '@whospoke/pipeline';
import {
  EnrollmentSet,
  SCORE_SCALE,
  cohortsOf,
  cosineInputs,
  normalizedScore,
  type Side,
  type Supervector,
  SupervectorExtractor,
  type Population,
} from '@whospoke/pipeline/training';
import type { Example } from '../logistic-regression.js';
import { framesIn, type Speaker } from './corpus.js';
import { ROUNDS, hearRound, type Person } from './rounds.js';

interface Trial {
  readonly score: number;
  readonly test: Side;
  readonly enrolled: Side;
}

export function inputsOf(trials: readonly Trial[]): number[][] {
  const cohortOf = cohortsOf(trials.map(({ score }) => score));
  return trials.map(({ score, test, enrolled }) =>
    cosineInputs(score, test, enrolled, cohortOf(score)),
  );
}

/** One clip against a roster. `truth` is its speaker's place there, or −1 for a stranger. */
export interface Question {
  readonly trials: readonly Trial[];
  readonly truth: number;
}

export interface Examination {
  readonly questions: readonly Question[];
  readonly glimpses: readonly Example[];
}

const ROSTER_SIZES = [1, 2, 3, 5, 10, 20, 30];
/** Each group draws its own set-ups. With only a few draws, the calibration would follow the seed. */
const GROUP_SIZE = 35;
const PASSES = 2;
const GLIMPSE_FRAMES = framesIn(0.1);
const STRANGERS_PER_GLIMPSE = 4;

/** Enrols speakers whom `population` has not heard, and tries clips of theirs against each other. */
export function examine(
  speakers: readonly Speaker[],
  population: Population,
  bandwidth: Band,
  random: Random,
): Examination[] {
  const extractor = new SupervectorExtractor(population);
  const count = Math.max(1, Math.floor(speakers.length / GROUP_SIZE));
  const edge = (group: number): number => Math.floor((group * speakers.length) / count);
  const groups = Array.from({ length: count }, (_, group) =>
    speakers.slice(edge(group), edge(group + 1)),
  );
  const rounds = Array.from({ length: PASSES }, () => ROUNDS[bandwidth]).flat();
  return rounds.flatMap((round) =>
    groups.map((group) => examineGroup(hearRound(group, round, random), extractor, random)),
  );
}

function examineGroup(
  people: readonly Person[],
  extractor: SupervectorExtractor,
  random: Random,
): Examination {
  const sampleOf = (speech: Matrix): Supervector =>
    extractor.supervector(extractor.statistics(speech));
  const gallery = new EnrollmentSet(
    people.map(({ enrollment }) => extractor.voiceprint(sampleOf(enrollment))),
  );
  const questions: Question[] = [];
  const glimpses: Example[] = [];
  people.forEach(({ clips }, owner) => {
    for (const clip of clips) {
      const { parts, seconds, cohortMean } = sampleOf(clip);
      const test = { seconds, cohortMean };
      const trials = Array.from(gallery.cosines(parts), (cosine, i) => {
        const enrolled = {
          seconds: gallery.prints[i].seconds,
          cohortMean: gallery.prints[i].cohortMean,
        };
        return { score: normalizedScore(SCORE_SCALE, cosine, test, enrolled), test, enrolled };
      });
      for (const size of ROSTER_SIZES) questions.push(...ask(trials, owner, size, random));
      const start = random.below(clip.rows - GLIMPSE_FRAMES);
      const cosines = gallery.cosines(
        extractor.windowParts(sliceRows(clip, start, start + GLIMPSE_FRAMES)),
      );
      for (const candidate of new Set([
        owner,
        ...random.sample(people.length, STRANGERS_PER_GLIMPSE),
      ])) {
        glimpses.push({ inputs: [cosines[candidate]], isTarget: candidate === owner });
      }
    }
  });
  return { questions, glimpses };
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
