// Chunks to voices: agglomerative clustering and Viterbi resegmentation, in turn.
import {
  agglomerate,
  argmax,
  renumber,
  rowOf,
  viterbi,
  wardLinkage,
  zeros,
  type AgglomerativeOptions,
  type Matrix,
} from '@whospoke/models';
import { groupBy } from '../core/group-by.js';
import type { Band } from '../methods/method.js';
import {
  affinitiesOf,
  grouped,
  linkageOf,
  meanOf,
  relativeAffinity,
  reliability,
  type Affinities,
  type Centroid,
} from './affinity.js';
import type { Chunk } from './chunks.js';
import type { Bounds } from './options.js';
import { OVERLAP_PENALTY, switchPenalty, type Tuning } from './tuning.js';

export type EmbeddedChunk = Chunk & Centroid;

export interface Clustering {
  /** Per known voice and then per chunk: its place in `centroids`. */
  readonly labels: readonly number[];
  /** Per chunk: the probability of its label. */
  readonly confidences: readonly number[];
  readonly centroids: readonly Centroid[];
}

/** The candidate whom some items' speech is recognised as, if any. Known voices come first, then chunks. */
export type Recognize = (items: readonly number[]) => number | undefined;

const ROUNDS = 2;
/** Sound this near to a chunk shares its words and its moment, so it is no witness for it. */
const OWN_SOUND_SECONDS = 0.7;
/** Taken from the affinity of chunks that are spoken at once. */
const SIMULTANEOUS_AFFINITY = 0.3;
/** Taken from the affinity of clusters that are recognised as two people. */
const RIVAL_AFFINITY = 0.5;
/** Times the root of the seconds of speech: a seed has 2 s in a short clip, and 5 s in minutes. */
const SEEDS_FACTOR = 2;

/** Negative where they overlap. */
const gapBetween = (a: Chunk, b: Chunk): number =>
  Math.max(a.start, b.start) - Math.min(a.end, b.end);

/** Clusters some chunks, given in order of their starts, together with the voices found before. */
export class Clusterer {
  /** The known voices, and then the chunks. */
  private readonly items: readonly Centroid[];
  private readonly affinities: Affinities;
  /** The chunks of each local speaker, by their places in `chunks`. */
  private readonly tracks: number[][];
  /** Per chunk, those in which someone else speaks at the same time. */
  private readonly simultaneous: number[][];

  constructor(
    private readonly known: readonly Centroid[],
    private readonly chunks: readonly EmbeddedChunk[],
    private readonly tuning: Tuning,
  ) {
    this.items = [...known, ...chunks];
    this.affinities = affinitiesOf(this.items, tuning);
    const trackOf = (i: number): string => `${chunks[i].channel} ${chunks[i].localSpeaker}`;
    this.tracks = [...groupBy(chunks.keys(), trackOf).values()];
    this.simultaneous = chunks.map((chunk, i) => {
      const affinities = this.affinitiesOfChunk(i).subarray(known.length);
      // What is more alike than two utterances of one person is a copy that crossed the channels.
      const isCopy = (j: number): boolean =>
        chunks[j].channel !== chunk.channel && affinities[j] > 1;
      const others = [...chunks.keys()].filter(
        (j) => j !== i && gapBetween(chunk, chunks[j]) < -0.01 && !isCopy(j),
      );
      for (const j of others) affinities[j] -= SIMULTANEOUS_AFFINITY;
      return others;
    });
  }

  cluster({ min, max }: Bounds, band: Band, recognize?: Recognize): Clustering {
    const { items, tuning } = this;
    let labels = tuning.seedSeconds
      ? this.resegmented(this.seeds(tuning.seedSeconds, min), min)
      : [...items.keys()];
    for (let round = 0; round < ROUNDS; round++) {
      labels = this.resegmented(
        this.merged(labels, { linkage: linkageOf(tuning, band), min, max }, recognize),
        min,
      );
    }
    return this.clusteringOf(labels, this.logLikelihoods(labels));
  }

  /**
   * For a closed set, whose own models find the changes better than clustering can. `enrolled` has
   * their log-likelihoods, chunks by candidates. `candidates` are those of the known voices, and come back for all voices.
   */
  assign(enrolled: Matrix, candidates: readonly number[]): Clustering & { candidates: number[] } {
    let chosen = this.decoded(
      [...candidates, ...this.chunks.map((_, i) => argmax(rowOf(enrolled, i)))],
      enrolled,
    );
    for (let round = 0; ; round++) {
      const [present, labels] = [[...new Set(chosen)], renumber(chosen)];
      const scores = this.logLikelihoods(labels);
      for (let i = 0; i < scores.rows; i++) {
        present.forEach(
          (candidate, voice) => (rowOf(scores, i)[voice] += rowOf(enrolled, i)[candidate]),
        );
      }
      if (round === ROUNDS) return { ...this.clusteringOf(labels, scores), candidates: present };
      chosen = this.decoded(labels, scores).map((voice) => present[voice]);
    }
  }

  private clusteringOf(labels: readonly number[], scores: Matrix): Clustering {
    const { items, known } = this;
    const { matrix } = grouped(this.affinities, labels);
    return {
      labels,
      confidences: labels.slice(known.length).map((label, i) => posterior(rowOf(scores, i), label)),
      centroids: Array.from({ length: matrix.rows }, (_, label) =>
        meanOf(
          items.filter((_, i) => labels[i] === label),
          rowOf(matrix, label)[label],
        ),
      ),
    };
  }

  private affinitiesOfChunk(chunk: number): Float32Array {
    return rowOf(this.affinities.matrix, this.known.length + chunk);
  }

  private merged(
    labels: readonly number[],
    options: AgglomerativeOptions,
    recognize?: Recognize,
  ): number[] {
    const { matrix, weights } = grouped(this.affinities, labels);
    const members = groupBy(labels.keys(), (i) => labels[i]);
    const people = weights.map((_, label) => recognize?.(members.get(label)!));
    const recognized = [...people.keys()].filter((label) => people[label] !== undefined);
    for (const a of recognized) {
      for (const b of recognized) {
        if (people[a] !== people[b]) rowOf(matrix, a)[b] -= RIVAL_AFFINITY;
      }
    }
    const merged = agglomerate(matrix, { ...options, weights });
    return labels.map((label) => merged[label]);
  }

  private followsPause(track: readonly number[], step: number): boolean {
    return step === 0 || gapBetween(this.chunks[track[step - 1]], this.chunks[track[step]]) > 0.01;
  }

  /**
   * Where one chunk says too little to be clustered, runs of them are, into more groups than there
   * are people. Ward's linkage makes the groups even, so that each has enough speech to be compared.
   */
  private seeds(runSeconds: number, min: number): number[] {
    const { chunks, known } = this;
    const runs = [...this.items.keys()];
    for (const track of this.tracks) {
      let first = track[0];
      track.forEach((i, step) => {
        const isLong = chunks[i].start - chunks[first].start > runSeconds;
        if (isLong || this.followsPause(track, step)) first = i;
        runs[known.length + i] = known.length + first;
      });
    }
    const seconds = chunks.reduce((sum, { weight }) => sum + weight, 0);
    const count = Math.max(min, known.length + Math.ceil(SEEDS_FACTOR * Math.sqrt(seconds)));
    return this.merged(renumber(runs), { linkage: wardLinkage, min: count, max: count });
  }

  /** Chunks by voices. A chunk's own sound counts as a middling match, or it would never move. */
  private logLikelihoods(labels: readonly number[]): Matrix {
    const { chunks, known, tuning, items } = this;
    const { matrix, weights } = grouped(this.affinities, labels);
    const scores = zeros(chunks.length, weights.length);
    chunks.forEach((chunk, i) => {
      const [row, affinities] = [rowOf(scores, i), this.affinitiesOfChunk(i)];
      for (let j = 0; j < items.length; j++) {
        const other = j >= known.length && chunks[j - known.length];
        const isOwn =
          other &&
          other.channel === chunk.channel &&
          Math.abs(other.start - chunk.start) < OWN_SOUND_SECONDS;
        row[labels[j]] += items[j].weight * (isOwn ? tuning.ownAffinity : affinities[j]);
      }
      const sharpness = tuning.scale * reliability(chunk.weight, tuning);
      weights.forEach((weight, voice) => {
        row[voice] =
          sharpness *
          relativeAffinity(
            row[voice] / (weight + tuning.priorSeconds),
            1,
            rowOf(matrix, voice)[voice],
          );
      });
    });
    return scores;
  }

  /** Moves each chunk to the voice that it sounds like, as far as its neighbours allow. */
  private resegmented(first: number[], min: number): number[] {
    const labels = this.decoded(first, this.logLikelihoods(first));
    return new Set(labels).size >= min ? renumber(labels) : first;
  }

  /** The best path along each local speaker's chunks, beside the others as they then stand. */
  private decoded(first: readonly number[], scores: Matrix): number[] {
    const { chunks, known } = this;
    const labels = [...first];
    for (const track of this.tracks) {
      const steps = zeros(track.length, scores.columns);
      track.forEach((i, step) => {
        const row = rowOf(steps, step);
        row.set(rowOf(scores, i));
        for (const j of this.simultaneous[i]) {
          row[labels[known.length + j]] += OVERLAP_PENALTY * gapBetween(chunks[i], chunks[j]);
        }
      });
      const penalties = track.map((_, step) => switchPenalty(this.followsPause(track, step)));
      viterbi(steps, penalties).forEach(
        (voice, step) => (labels[known.length + track[step]] = voice),
      );
    }
    return labels;
  }
}

/** The softmax of log-likelihoods, at one of them. */
export const posterior = (scores: Iterable<number> & ArrayLike<number>, chosen: number): number =>
  1 / [...scores].reduce((sum, score) => sum + Math.exp(score - scores[chosen]), 0);
