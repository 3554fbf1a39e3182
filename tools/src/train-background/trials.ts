import { sliceRows, type Matrix, type Random } from '@whospoke/models';
import type { Band } from '@whospoke/pipeline';
import {
  EnrollmentSet,
  SCORE_SCALE,
  SupervectorExtractor,
  normalizedScore,
  type Calibrations,
  type Population,
  type Side,
  type Supervector,
} from '@whospoke/pipeline/training';
import {
  fitCosineCalibration,
  openSetTests,
  type OpenSetTest,
} from '../training/cosine-calibration.js';
import { fitCalibration, type Example } from '../training/logistic-regression.js';
import { framesIn, type Speaker } from './corpus.js';
import { ROUNDS, hearRound, type Person } from './rounds.js';

/** The trials of one group: of whole clips, and of windows of 0.1 s. */
export interface Examination {
  readonly tests: readonly OpenSetTest[];
  readonly windows: readonly Example[];
}

/** Each group draws its own set-ups. With only a few draws, the calibration would follow the seed. */
const GROUP_SIZE = 35;
const PASSES = 2;
const WINDOW_FRAMES = framesIn(0.1);
const STRANGERS_PER_WINDOW = 4;

/** Enrols speakers whom `population` has not heard, and tries clips of theirs against each other. */
export function examine(
  speakers: readonly Speaker[],
  population: Population,
  band: Band,
  random: Random,
): Examination[] {
  const extractor = new SupervectorExtractor(population);
  const count = Math.max(1, Math.floor(speakers.length / GROUP_SIZE));
  const edge = (group: number): number => Math.floor((group * speakers.length) / count);
  const groups = Array.from({ length: count }, (_, group) =>
    speakers.slice(edge(group), edge(group + 1)),
  );
  const rounds = Array.from({ length: PASSES }, () => ROUNDS[band]).flat();
  return rounds.flatMap((round) =>
    groups.map((group) => examineGroup(hearRound(group, round, random), extractor, random)),
  );
}

/** Without the vectors, which would fill the memory. */
const sideOf = ({ seconds, cohortMean }: Side): Side => ({ seconds, cohortMean });

function examineGroup(
  people: readonly Person[],
  extractor: SupervectorExtractor,
  random: Random,
): Examination {
  const supervectorOf = (speech: Matrix): Supervector =>
    extractor.supervector(extractor.statistics(speech));
  const set = new EnrollmentSet(
    people.map(({ enrollment }) => extractor.voiceprint(supervectorOf(enrollment))),
  );
  const enrolled = set.prints.map(sideOf);
  const tests: OpenSetTest[] = [];
  const windows: Example[] = [];
  people.forEach(({ clips }, owner) => {
    for (const clip of clips) {
      const supervector = supervectorOf(clip);
      const test = sideOf(supervector);
      const trials = Array.from(set.cosines(supervector.parts), (cosine, i) => {
        const score = normalizedScore(SCORE_SCALE, cosine, test, enrolled[i]);
        return { score, test, enrolled: enrolled[i] };
      });
      tests.push(...openSetTests(trials, owner, random));
      const start = random.below(clip.rows - WINDOW_FRAMES);
      const window = sliceRows(clip, start, start + WINDOW_FRAMES);
      const cosines = set.cosines(extractor.windowParts(window));
      const strangers = random.sample(people.length, STRANGERS_PER_WINDOW);
      for (const candidate of new Set([owner, ...strangers])) {
        windows.push({ inputs: [cosines[candidate]], isTarget: candidate === owner });
      }
    }
  });
  return { tests, windows };
}

export function calibrate(examinations: readonly Examination[]): Calibrations {
  const { bias, weights } = fitCalibration(examinations.flatMap(({ windows }) => windows));
  return {
    clip: fitCosineCalibration(examinations.flatMap(({ tests }) => tests)),
    glimpse: { bias: bias / WINDOW_FRAMES, weights: weights.map((each) => each / WINDOW_FRAMES) },
  };
}
