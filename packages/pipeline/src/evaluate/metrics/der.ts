import { munkres } from 'munkres';
import { WhospokeError } from '../../core/errors.js';
import type { Span, Turn } from '../../core/timeline.js';
import { EVALUATION_LIMITS } from '../limits.js';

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

/** The spans of one kind that cover the present moment, counted by label. */
type Layer = Map<number, number>;

/** Each speaker's turns in order, with those that overlap made one. */
function bySpeaker(turns: readonly Turn[]): Span[][] {
  const speakers = new Map<string | null, Span[]>();
  for (const { speaker, start, end } of turns.toSorted((a, b) => a.start - b.start)) {
    const spans = speakers.get(speaker) ?? [];
    const last = spans.at(-1);
    if (last && start < last.end) {
      spans[spans.length - 1] = { ...last, end: Math.max(last.end, end) };
    } else spans.push({ start, end });
    speakers.set(speaker, spans);
  }
  if (speakers.size <= EVALUATION_LIMITS.voicesPerRecording) return [...speakers.values()];
  throw new WhospokeError(
    'limit-exceeded',
    `A recording has ${speakers.size} speakers, and at most ${EVALUATION_LIMITS.voicesPerRecording} can be scored.`,
  );
}

/** Cuts the scored speech wherever somebody starts or stops. */
function* stretchesOf(
  reference: readonly Span[][],
  system: readonly Span[][],
  { collar = 0, regions = 'all', spans }: DerOptions,
): Generator<Stretch> {
  const changes: { time: number; layer: Layer; label: number; step: number }[] = [];
  const layerOf = (labeled: readonly (readonly Span[])[]): Layer => {
    const layer: Layer = new Map();
    labeled.forEach((own, label) => {
      for (const { start, end } of own) {
        changes.push({ time: start, layer, label, step: 1 }, { time: end, layer, label, step: -1 });
      }
    });
    return layer;
  };
  const boundaries = reference.flat().flatMap(({ start, end }) => [start, end]);
  const collars = layerOf([
    boundaries.map((time) => ({ start: time - collar, end: time + collar })),
  ]);
  const [speaking, heard, listed] = [reference, system, [spans ?? []]].map(layerOf);

  changes.sort((a, b) => a.time - b.time);
  for (const [index, { time, layer, label, step }] of changes.entries()) {
    const depth = (layer.get(label) ?? 0) + step;
    if (depth === 0) layer.delete(label);
    else layer.set(label, depth);
    const seconds = (changes[index + 1]?.time ?? time) - time;
    const isScored =
      collars.size === 0 && (!spans || listed.size > 0) && REGION_RULES[regions](speaking.size);
    if (seconds > 0 && isScored && speaking.size + heard.size > 0) {
      yield { seconds, reference: [...speaking.keys()], system: [...heard.keys()] };
    }
  }
}

/** One recording's error, after the matching of speakers to labels that makes it least. */
export function diarizationError(
  referenceTurns: readonly Turn[],
  systemTurns: readonly Turn[],
  options: DerOptions = {},
): DiarizationError {
  const [speakers, labels] = [referenceTurns, systemTurns].map(bySpeaker);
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
