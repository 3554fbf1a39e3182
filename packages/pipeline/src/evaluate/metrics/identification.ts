import { groupBy } from '../../core/group-by.js';

/** Standard deviations on each side of a 95% interval. */
const Z = 1.959964;
const SPEAKER_COUNTS = [2, 3, 5, 10, 20, 30, 50, 100, 200, 500, 1000];

/** A clip of a known speaker. */
export interface TestClip {
  /** The true speaker's place among the candidates. */
  readonly speaker: number;
  /** Per candidate. Absent if no speech was heard, which counts as an error. */
  readonly scores?: Float32Array;
}

export interface Accuracy {
  readonly clips: number;
  readonly correct: number;
  readonly accuracy: number;
  /** 95%, allowing for errors that bunch in a few speakers. */
  readonly interval: readonly [low: number, high: number];
}

export interface Confusion {
  readonly speaker: string;
  /** Null where no speech was heard. */
  readonly mistakenFor: string | null;
  readonly clips: number;
}

/** Closed-set identification: how often the top score is the true speaker's. */
export interface IdentificationFigures extends Accuracy {
  readonly bySpeaker: readonly {
    readonly speaker: string;
    readonly clips: number;
    readonly correct: number;
  }[];
  /** Commonest first. */
  readonly confusions: readonly Confusion[];
  /** The exact mean over all ways to choose that many candidates, the true one among them. */
  readonly bySpeakerCount: readonly { readonly speakers: number; readonly accuracy: number }[];
}

interface Verdict {
  readonly speaker: number;
  /** How many other candidates score at least as high. */
  readonly rivals: number;
  /** The best of them; -1 without speech. */
  readonly bestRival: number;
}

const sum = (values: readonly number[]): number =>
  values.reduce((total, value) => total + value, 0);
const countCorrect = (verdicts: readonly Verdict[]): number =>
  verdicts.filter(({ rivals }) => rivals === 0).length;

function verdictOf({ speaker, scores }: TestClip): Verdict {
  if (!scores) return { speaker, rivals: Infinity, bestRival: -1 };
  let rivals = 0;
  let bestRival = -1;
  scores.forEach((score, candidate) => {
    if (candidate === speaker || score < scores[speaker]) return;
    if (rivals++ === 0 || score > scores[bestRival]) bestRival = candidate;
  });
  return { speaker, rivals, bestRival };
}

/**
 * Wilson's interval. One person's clips fail together, so their number is first divided by the
 * design effect: the variance among speakers over that of independent clips.
 */
export function measureAccuracy(clips: readonly TestClip[]): Accuracy {
  const verdicts = clips.map(verdictOf);
  const groups = [...groupBy(verdicts, ({ speaker }) => speaker).values()];
  const correct = countCorrect(verdicts);
  const accuracy = correct / clips.length;
  const spread = accuracy * (1 - accuracy);
  const scatter = sum(groups.map((group) => (countCorrect(group) - accuracy * group.length) ** 2));
  const effect = (scatter * groups.length) / (groups.length - 1) / (clips.length * spread);
  const pull = (Z ** 2 * (effect > 1 ? effect : 1)) / clips.length;
  const center = (accuracy + pull / 2) / (1 + pull);
  const radius = Math.sqrt(pull * spread + pull ** 2 / 4) / (1 + pull);
  const interval = [Math.max(0, center - radius), Math.min(1, center + radius)] as const;
  return { clips: clips.length, correct, accuracy, interval };
}

/**
 * Closed-set accuracy, from the scores of any system.
 *
 * @example
 * const clips = [{ speaker: 1, scores: Float32Array.of(0.2, 0.7) }];
 * const { accuracy } = measureIdentification(['Ada', 'Grace'], clips);
 */
export function measureIdentification(
  names: readonly string[],
  clips: readonly TestClip[],
): IdentificationFigures {
  const verdicts = clips.map(verdictOf);
  const bySpeaker = groupBy(verdicts, ({ speaker }) => names[speaker]);
  const errors = verdicts.filter(({ rivals }) => rivals > 0);
  const confusions = [
    ...groupBy(errors, (error) => `${error.speaker} ${error.bestRival}`).values(),
  ];
  return {
    ...measureAccuracy(clips),
    bySpeaker: names.map((speaker) => {
      const own = bySpeaker.get(speaker) ?? [];
      return { speaker, clips: own.length, correct: countCorrect(own) };
    }),
    confusions: confusions
      .map(([{ speaker, bestRival }, ...more]) => ({
        speaker: names[speaker],
        mistakenFor: names[bestRival] ?? null,
        clips: 1 + more.length,
      }))
      .sort((a, b) => b.clips - a.clips),
    bySpeakerCount: [...SPEAKER_COUNTS.filter((count) => count < names.length), names.length].map(
      (speakers) => {
        const chances = verdicts.map(({ rivals }) =>
          chanceOfNoRival(rivals, speakers - 1, names.length - 1),
        );
        return { speakers, accuracy: sum(chances) / clips.length };
      },
    ),
  };
}

/** Of drawing none of the rivals in `drawn` out of `others` candidates. */
function chanceOfNoRival(rivals: number, drawn: number, others: number): number {
  if (rivals > others - drawn) return 0;
  let chance = 1;
  for (let i = 0; i < rivals; i++) chance *= (others - drawn - i) / (others - i);
  return chance;
}
