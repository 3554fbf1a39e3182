import { munkres } from 'munkres';
import { WhospokeError } from '../../core/errors.js';
import { groupBy } from '../../core/group-by.js';
import { Intervals, type Span } from '../../core/intervals.js';
import type { Turn } from '../../core/timeline.js';
import { EVALUATION_LIMITS } from '../evaluation.js';

/** Which stretches count, by how many people the reference has speaking. */
const REGION_RULES = {
  all: () => true,
  single: (speakers) => speakers === 1,
  overlap: (speakers) => speakers > 1,
  nonoverlap: (speakers) => speakers <= 1,
} satisfies Record<string, (speakers: number) => boolean>;

export type Regions = keyof typeof REGION_RULES;

export interface DerOptions {
  /** Seconds not scored on each side of a reference turn's start and end. None by default. */
  readonly collar?: number;
  /** `all` by default. */
  readonly regions?: Regions;
  /** The only stretches to score, as a UEM file gives them. By default, everything. */
  readonly spans?: readonly Span[];
}

/** In seconds of speech, where two people at once count twice. */
export interface DiarizationError {
  readonly speech: number;
  readonly missed: number;
  readonly falseAlarm: number;
  readonly confusion: number;
  /** The three errors over `speech`. Null if the reference has no speech to score. */
  readonly der: number | null;
}

/** Speakers are numbered from 0 on each side. */
interface Stretch {
  readonly seconds: number;
  readonly reference: readonly number[];
  readonly system: readonly number[];
}

/** A speaker starts or stops, on the side whose `active` speakers these are. */
interface Change {
  readonly time: number;
  readonly active: Set<number>;
  readonly speaker: number;
}

/** A negative gap joins turns that overlap and not those that only touch, as NIST's md-eval does. */
const TOUCHING_STAY_APART = -1e-9;

/** Each speaker's turns. Strangers are told apart by their voice, where a turn has one. */
export function turnsBySpeaker(turns: readonly (Turn & { voice?: string })[]): Turn[][] {
  const speakers = groupBy(turns, ({ speaker, voice }) => speaker ?? `\0${voice}`);
  if (speakers.size <= EVALUATION_LIMITS.speakersPerRecording) return [...speakers.values()];
  throw new WhospokeError(
    'limit-exceeded',
    `A recording has ${speakers.size} speakers, and at most ${EVALUATION_LIMITS.speakersPerRecording} can be scored.`,
  );
}

/** The time that counts: the listed spans, less a collar around each boundary of the reference. */
function scoredTime(reference: readonly Turn[][], { collar = 0, spans }: DerOptions): Intervals {
  const collars = reference
    .flatMap((turns) => Intervals.of(turns, TOUCHING_STAY_APART).spans)
    .flatMap(({ start, end }) => [start, end])
    .map((time) => ({ start: time - collar, end: time + collar }));
  const outside = Intervals.of(collars).gaps();
  return spans ? outside.intersection(Intervals.of(spans)) : outside;
}

/** Cuts the scored speech wherever somebody starts or stops. */
function* stretchesOf(
  reference: readonly Turn[][],
  system: readonly Turn[][],
  options: DerOptions,
): Generator<Stretch> {
  const scored = scoredTime(reference, options);
  const [speaking, heard] = [new Set<number>(), new Set<number>()];
  const changesOf = (speakers: readonly Turn[][], active: Set<number>): Change[] =>
    speakers.flatMap((turns, speaker) =>
      Intervals.of(turns)
        .intersection(scored)
        .spans.flatMap(({ start, end }) => [start, end].map((time) => ({ time, active, speaker }))),
    );
  const changes = [...changesOf(reference, speaking), ...changesOf(system, heard)];
  changes.sort((a, b) => a.time - b.time);
  for (const [index, { time, active, speaker }] of changes.entries()) {
    if (!active.delete(speaker)) active.add(speaker);
    const seconds = (changes[index + 1]?.time ?? time) - time;
    if (seconds > 0 && REGION_RULES[options.regions ?? 'all'](speaking.size)) {
      yield { seconds, reference: [...speaking], system: [...heard] };
    }
  }
}

/** One recording's error, after the matching of speakers to labels that makes it least. */
export function diarizationError(
  referenceTurns: readonly Turn[],
  systemTurns: readonly Turn[],
  options: DerOptions = {},
): DiarizationError {
  const [speakers, labels] = [referenceTurns, systemTurns].map(turnsBySpeaker);
  // Seconds that each pair shares, negated because the assignment minimises.
  const costs = speakers.map(() => new Float64Array(labels.length));
  let [speech, missed, falseAlarm, attributed] = [0, 0, 0, 0];
  for (const { seconds, reference, system } of stretchesOf(speakers, labels, options)) {
    const both = Math.min(reference.length, system.length);
    speech += seconds * reference.length;
    missed += seconds * (reference.length - both);
    falseAlarm += seconds * (system.length - both);
    attributed += seconds * both;
    for (const speaker of reference) for (const label of system) costs[speaker][label] -= seconds;
  }
  const correct = munkres(costs).reduce((sum, [speaker, label]) => sum - costs[speaker][label], 0);
  return totalError([{ speech, missed, falseAlarm, confusion: Math.max(0, attributed - correct) }]);
}

/** Adds up seconds, so a long recording weighs more than a short one. */
export function totalError(parts: readonly Omit<DiarizationError, 'der'>[]): DiarizationError {
  const [speech, missed, falseAlarm, confusion] = (
    ['speech', 'missed', 'falseAlarm', 'confusion'] as const
  ).map((kind) => parts.reduce((sum, part) => sum + part[kind], 0));
  const der = speech > 0 ? (missed + falseAlarm + confusion) / speech : null;
  return { speech, missed, falseAlarm, confusion, der };
}
