// Whether recordings are of the speaker whose name they are given, and of nobody else enrolled.
import { dot } from '@whospoke/models';
import { DEFAULT_MIN_CONFIDENCE } from '../identification/decision.js';
import type { CandidateCache, Candidates } from '../identification/candidates.js';
import type { Embedding, EmbeddingMethod, Samples, Scorer } from '../methods/method.js';
import type { SpeakerRow } from '../store/tables.js';

/** Log-likelihood ratios (LLRs) of one person against two. Chosen on the background speakers. */
export interface Thresholds {
  /** Over it, two recordings are surely of one voice. */
  readonly oneVoice: number;
  /** Under it, a recording is clearly not the speaker's. */
  readonly otherSpeaker: number;
  /** Over it, plus the log of the number of people, a voice is clearly someone's who is enrolled. */
  readonly enrolled: number;
  /** Under it, the segments of a file differ enough to diarize it. */
  readonly uneven: number;
  /** Under it, two voices of one file are clearly two people. */
  readonly secondVoice: number;
  /**
   * Neighbouring segments of one person seldom score over this. Where they do, the speech is unlike
   * the background's, and strangers score high too: the thresholds for them rise by half the excess.
   */
  readonly usualSelf: number;
}

const UBM: Thresholds = {
  oneVoice: 1.5,
  otherSpeaker: -4.5,
  enrolled: 5.5,
  uneven: -1,
  secondVoice: -3.5,
  usualSelf: 5,
};
const EMBEDDER: Thresholds = {
  oneVoice: 4,
  otherSpeaker: -3.5,
  enrolled: 4,
  uneven: 5,
  secondVoice: 0.5,
  usualSelf: Infinity,
};

export const thresholdsOf = ({ name }: EmbeddingMethod): Thresholds =>
  name === 'ubm' ? UBM : EMBEDDER;

/** The LLR of a test against someone enrolled on other statistics. */
export function llrBetween({ backEnd }: EmbeddingMethod, enrolled: unknown, test: unknown): number {
  return backEnd.scorer([backEnd.enroll([enrolled], undefined)], undefined).score(test).llrs[0];
}

const MOST_RISE = 6;
/** Enough to hear how a recording scores against itself. */
const SELF_SEGMENTS = 4;

/** By how much the thresholds for strangers rise, for speech in which two segments score `llr`. */
export const riseFor = (judge: EmbeddingMethod, llr: number): number =>
  Math.min(Math.max(llr - thresholdsOf(judge).usualSelf, 0) / 2, MOST_RISE);

/** The LLR of each segment against the one before. */
export const neighborLlrs = (
  { space }: EmbeddingMethod,
  segments: readonly Embedding[],
): number[] =>
  segments
    .slice(1)
    .map((next, i) => space.llr(dot(segments[i].vector, next.vector), segments[i], next));

/** Whether two sides that score `llr` are clearly two people. Only a close call hears their audio. */
export async function areTwoPeople(
  judge: EmbeddingMethod,
  llr: number,
  threshold: number,
  sides: readonly (() => Samples)[],
): Promise<boolean> {
  if (llr < threshold) return true;
  if (llr >= threshold + riseFor(judge, Number.MAX_VALUE)) return false;
  const { segmenter, extractor, space } = judge;
  for (const samples of sides) {
    const segments: Embedding[] = [];
    for await (const { frames } of segmenter.segments(samples())) {
      const part = await extractor.statistics(frames, 'test');
      if (
        segments.push(space.embed(part, segments.at(0)?.band ?? space.band(part))) === SELF_SEGMENTS
      ) {
        break;
      }
    }
    const llrs = neighborLlrs(judge, segments);
    const mean = llrs.reduce((sum, each) => sum + each / llrs.length, 0);
    if (llr >= threshold + riseFor(judge, mean)) return false;
  }
  return true;
}

/** Past this many voices in one selection, each recording is judged by itself. */
const MOST_VOICES = 4;

/** Recordings that do not surely sound like the speaker, and do sound like each other. */
export interface Outliers<Item> {
  readonly members: readonly Item[];
  readonly statistics: unknown;
  /** Of all of them together, against the speaker. */
  readonly llr: number;
}

/**
 * Groups recordings by voice, and scores the groups that are not the speaker's own. That is the
 * one with their `kept` speech. For a new speaker it has the most recordings, or else comes first.
 */
export function outliersOf<Item>(
  judge: EmbeddingMethod,
  kept: readonly unknown[],
  recordings: readonly Item[],
  statisticsOf: (recording: Item) => unknown,
): Outliers<Item>[] {
  const { backEnd, extractor } = judge;
  const { oneVoice } = thresholdsOf(judge);
  const scorerOf = (members: readonly Item[], known: readonly unknown[]): Scorer =>
    backEnd.scorer(
      [backEnd.enroll([...known, ...members.map(statisticsOf)], undefined)],
      undefined,
    );
  const groups: Item[][] = [];
  let rest = [...recordings];
  while (rest.length > 0 && groups.length < MOST_VOICES) {
    const known = groups.length === 0 ? kept : [];
    const members = rest.splice(0, known.length > 0 ? 0 : 1);
    for (let size = -1; size < members.length && rest.length > 0;) {
      size = members.length;
      const scorer = scorerOf(members, known);
      members.push(...rest.filter((each) => scorer.score(statisticsOf(each)).llrs[0] > oneVoice));
      rest = rest.filter((each) => !members.includes(each));
    }
    groups.push(members);
  }
  const own = kept.length > 0 ? groups[0] : groups.reduce((a, b) => (b.length > a.length ? b : a));
  const others = [...groups.filter((group) => group !== own), ...rest.map((each) => [each])];
  if (others.length === 0) return [];
  const scorer = scorerOf(own, kept);
  return others.map((members) => {
    const statistics = extractor.pool(members.map(statisticsOf));
    return { members, statistics, llr: scorer.score(statistics).llrs[0] };
  });
}

/** The enrolled speaker whom some speech is most like. */
export interface Match {
  readonly speaker: string;
  /** The LLR less the log of the number of people: among more of them, one is nearer by chance. */
  readonly logOdds: number;
}

/** Those at which `identify` gives a name. */
export const LOOKALIKE_LOG_ODDS = Math.log(DEFAULT_MIN_CONFIDENCE / (1 - DEFAULT_MIN_CONFIDENCE));
/** How many people may enrol before the long list is built again. */
const MOST_NEWCOMERS = 50;

interface List {
  readonly candidates?: Candidates;
  /** By name, the speaker as they were when the list was built. */
  readonly keys: ReadonlyMap<string, string>;
}

const keyOf = ({ speaker, fingerprint }: SpeakerRow): string => fingerprint + speaker;

/**
 * Searches the store for a voice. A list of everyone for each enrolment would copy every model
 * every time, so one long list is kept, and newcomers go in a short one. Calls must not overlap.
 */
export class SpeakerSearch {
  private settled: List = { keys: new Map() };

  constructor(private readonly cache: CandidateCache) {}

  /** Among everyone but the speaker with this id. */
  async nearest(statistics: unknown, except?: number): Promise<Match | undefined> {
    const settled = new Set(this.settled.keys.values());
    const { others, chosen, isRebuilt, candidates } = await this.cache.choose((everyone) => {
      const others = everyone.filter(({ id }) => id !== except);
      const newcomers = others.filter((row) => !settled.has(keyOf(row)));
      const isRebuilt = newcomers.length > MOST_NEWCOMERS;
      return { others, isRebuilt, chosen: isRebuilt ? others : newcomers };
    });
    const fresh = { candidates, keys: new Map(chosen.map((row) => [row.speaker, keyOf(row)])) };
    if (isRebuilt) this.settled = fresh;

    const current = new Set(others.map(keyOf));
    let best: Match | undefined;
    for (const { candidates, keys } of new Set([this.settled, fresh])) {
      candidates?.scorer.score(statistics).llrs.forEach((llr, index) => {
        const match = { speaker: candidates.names[index], logOdds: llr - Math.log(current.size) };
        const isNearer = !best || match.logOdds > best.logOdds;
        if (isNearer && current.has(keys.get(match.speaker)!)) best = match;
      });
    }
    return best;
  }
}
