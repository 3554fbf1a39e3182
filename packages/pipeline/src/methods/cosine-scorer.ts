// The back end that `neural` and `ubm` share: cosine scoring, S-norm and calibration.
import { addTo, QuantizedRows, type QuantizedVector } from '@whospoke/models';
import { groupBy } from '../core/group-by.js';
import { highest } from '../core/highest.js';
import { cohortsOf, cosineInputs, llrOf, type Calibration, type Side } from './calibration.js';
import {
  scoresAt,
  type Band,
  type Comparison,
  type EmbeddingSpace,
  type Scores,
} from './method.js';

/** An enrolled speaker at one band. Plain data. */
export interface Voiceprint extends Side {
  /** A vector in one or more parts. */
  readonly templates: readonly QuantizedVector[];
}

/** Someone enrolled only over a telephone has no wide voiceprint. */
export interface Voiceprints {
  readonly narrow: Voiceprint;
  readonly wide?: Voiceprint;
}

/** A test at one band. Its parts times a voiceprint's templates sum to the cosine. */
export interface TestVector extends Side {
  readonly parts: readonly Float32Array[];
}

/** What sets one method's cosine scoring apart from another's. */
export interface CosineScoring {
  /** A score is `scale` times the normalised cosine's excess over `center`. */
  readonly scale: number;
  readonly center: number;
  readonly calibrations: Readonly<Record<Condition, Calibration>>;
}

/** The band of both sides of a trial, or `cross` where they differ. */
export type Condition = Band | 'cross';

export const conditionOf = (a: Band, b: Band): Condition => (a === b ? a : 'cross');

/** A wide voiceprint from less than this share of a person's speech loses to the narrow one. */
const LEAST_WIDE_SHARE = 0.25;

export function voiceprintsOf(narrow: Voiceprint, wide?: Voiceprint): Voiceprints {
  return wide && wide.seconds >= LEAST_WIDE_SHARE * narrow.seconds ? { wide, narrow } : { narrow };
}

/** Adaptive S-norm, by its means alone: the cosine, less how common either voice is. */
export const normalizedScore = (
  { scale, center }: Omit<CosineScoring, 'calibrations'>,
  cosine: number,
  a: Side,
  b: Side,
): number => scale * (cosine - center - a.cohortMean - b.cohortMean);

/** How many of the other candidates adaptive T-norm takes. */
const NEAREST_CANDIDATES = 8;

/**
 * Adaptive T-norm, by its mean alone: each score less the best few of the other candidates'. The
 * order stays, and one threshold then serves good and poor audio. `usual` stands in for any lacking.
 */
export function tNormalized({ scores, llrs }: Scores, usual: number): Scores {
  const best = highest(scores, NEAREST_CANDIDATES + 1).map((place) => scores[place]);
  const lacking = NEAREST_CANDIDATES + 1 - best.length;
  const total = best.reduce((sum, score) => sum + score, lacking * usual);
  const least = best[best.length - 1];
  const cohortMean = (score: number): number =>
    (total - Math.max(score, least)) / NEAREST_CANDIDATES;
  return { scores: scores.map((score) => score - cohortMean(score)), llrs };
}

/** The LLR of one pair of embeddings. */
export function pairLlr(scoring: CosineScoring): EmbeddingSpace['llr'] {
  return (cosine, test, enrolled, cohort = []) => {
    const scores = [cosine, ...Array.from(cohort)].map((each) =>
      normalizedScore(scoring, each, test, enrolled),
    );
    const inputs = cosineInputs(scores[0], test, enrolled, cohortsOf(scores)(scores[0]));
    return llrOf(scoring.calibrations[conditionOf(test.band, enrolled.band)], inputs);
  };
}

/** Voiceprints of one band, each compared with a test by one 8-bit dot product per part. */
export class EnrollmentSet {
  private readonly templates: readonly QuantizedRows[];

  constructor(readonly prints: readonly Voiceprint[]) {
    this.templates = (prints.at(0)?.templates ?? []).map(
      (_template, part) => new QuantizedRows(prints.map(({ templates }) => templates[part])),
    );
  }

  cosines(parts: readonly Float32Array[]): Float32Array {
    const cosines = new Float32Array(this.prints.length);
    this.templates.forEach((templates, part) => addTo(cosines, templates.dot(parts[part])));
    return cosines;
  }
}

/** The candidates that are compared at one band, and their places among all. */
interface Group {
  readonly band: Band;
  readonly set: EnrollmentSet;
  readonly places: readonly number[];
}

/** Compares each candidate at the widest band that both they and the test have. */
export class CosineScorer {
  /** By the band of the test. */
  private readonly groups: Partial<Record<Band, readonly Group[]>> = {};

  constructor(
    private readonly models: readonly Voiceprints[],
    private readonly scoring: CosineScoring,
  ) {}

  compare(ofTest: Band, testAt: (band: Band) => TestVector): Comparison {
    const { models, scoring } = this;
    const tests: Partial<Record<Band, TestVector>> = {};
    const scores = new Float32Array(models.length);
    for (const { band, set, places } of this.groupsFor(ofTest)) {
      const test = (tests[band] = testAt(band));
      const cosines = set.cosines(test.parts);
      for (let i = 0; i < places.length; i++) {
        scores[places[i]] = normalizedScore(scoring, cosines[i], test, set.prints[i]);
      }
    }
    // Candidates are each other's cohort only within a band, where their scores are alike.
    const calibrate = (band: Band, places: readonly number[], llrs: Float32Array): void => {
      const calibration = scoring.calibrations[conditionOf(ofTest, band)];
      const cohortOf = cohortsOf(places.map((place) => scores[place]));
      for (const place of places) {
        const score = scores[place];
        const inputs = cosineInputs(score, tests[band]!, models[place][band]!, cohortOf(score));
        llrs[place] = llrOf(calibration, inputs);
      }
    };
    const llrs = new Float32Array(models.length);
    for (const { band, places } of this.groupsFor(ofTest)) calibrate(band, places, llrs);
    const among = (chosen: readonly number[]): Scores => {
      const all = new Float32Array(models.length);
      for (const [band, places] of this.byBand(chosen, ofTest)) calibrate(band, places, all);
      return scoresAt({ scores, llrs: all }, chosen);
    };
    return { scores, llrs, among };
  }

  groupsFor(ofTest: Band): readonly Group[] {
    const { models } = this;
    return (this.groups[ofTest] ??= [...this.byBand(models.keys(), ofTest)].map(
      ([band, places]) => ({
        band,
        places,
        set: new EnrollmentSet(places.map((place) => models[place][band]!)),
      }),
    ));
  }

  private byBand(places: Iterable<number>, ofTest: Band): Map<Band, number[]> {
    return groupBy(places, (place) => (this.models[place][ofTest] ? ofTest : 'narrow'));
  }
}
