// Chunks to voices: agglomerative clustering, then Viterbi resegmentation.
import {
  agglomerate,
  renumber,
  rowOf,
  viterbi,
  wardLinkage,
  zeros,
  type AgglomerativeOptions,
  type Linkage,
  type Matrix,
} from '@whospoke/models';
import { groupBy } from '../core/group-by.js';
import {
  affinitiesOf,
  grouped,
  linkageOf,
  meanVector,
  relativeAffinity,
  reliability,
  type Affinities,
  type Centroid,
} from './affinity.js';
import type { Chunk } from './chunks.js';
import type { Bounds } from './options.js';
import type { Tuning } from './tuning.js';
import { X } from './x.js';

export type EmbeddedChunk = Chunk & Centroid;

export interface Clustering {
  /** Per known voice and then per chunk: its place in `centroids`. */
  readonly labels: readonly number[];
  /** Per chunk: the probability of its label. */
  readonly confidences: readonly number[];
  readonly centroids: readonly Centroid[];
}

/** Negative where they overlap. */
const gapBetween = (a: Chunk, b: Chunk): number =>
  Math.max(a.start, b.start) - Math.min(a.end, b.end);

const trackOf = ({ channel, localSpeaker }: Chunk): string => `${channel} ${localSpeaker}`;

/** What the segmentation and the channels say: 1 for one person, -1 for two, 0 for nothing. */
function linkBetween(a: Chunk, b: Chunk): number {
  if (a.channel !== b.channel) return -1;
  if (a.localSpeaker === undefined || gapBetween(a, b) > X.near) return 0;
  return a.localSpeaker === b.localSpeaker ? 1 : -1;
}

export class Clusterer {
  private readonly items: readonly Centroid[];
  private readonly affinities: Affinities;
  /** The chunks of each local speaker, in order of time, by their places in `chunks`. */
  private readonly tracks: number[][];

  constructor(
    private readonly known: readonly Centroid[],
    private readonly chunks: readonly EmbeddedChunk[],
    private readonly tuning: Tuning,
  ) {
    this.items = [...known, ...chunks];
    this.affinities = affinitiesOf(this.items);
    this.tracks = [...groupBy(chunks.keys(), (i) => trackOf(chunks[i])).values()];
    chunks.forEach((a, i) => {
      const row = this.affinitiesOfChunk(i).subarray(known.length);
      chunks.forEach((b, j) => (row[j] += i === j ? 0 : tuning.link * linkBetween(a, b)));
    });
  }

  cluster({ min, max }: Bounds): Clustering {
    const { seedSeconds } = this.tuning;
    const linkage = linkageOf(this.tuning);
    let labels = [...this.items.keys()];
    if (seedSeconds > 0) labels = this.resegmented(this.seeds(min), min);
    for (let round = 0; round < X.rounds; round++) {
      labels = this.resegmented(this.merged(labels, { linkage, min, max }), min);
    }
    const { matrix, weights } = grouped(this.affinities, labels);
    const scores = this.logLikelihoods(labels);
    return {
      labels,
      confidences: this.chunks.map((_, i) => {
        const row = rowOf(scores, i);
        return (
          1 /
          row.reduce((sum, score) => sum + Math.exp(score - row[labels[this.known.length + i]]), 0)
        );
      }),
      centroids: weights.map((weight, label) => ({
        vector: meanVector(this.items.filter((_, i) => labels[i] === label)),
        weight,
        cohesion: rowOf(matrix, label)[label],
      })),
    };
  }

  private affinitiesOfChunk(chunk: number): Float32Array {
    return rowOf(this.affinities.matrix, this.known.length + chunk);
  }

  private merged(labels: readonly number[], options: AgglomerativeOptions): number[] {
    const { matrix, weights } = grouped(this.affinities, labels);
    const merged = agglomerate(matrix, { ...options, weights });
    return labels.map((label) => merged[label]);
  }

  private seeds(min: number): number[] {
    const { chunks, known, tuning } = this;
    const labels = [...this.items.keys()];
    for (const track of this.tracks) {
      let first = track[0];
      track.forEach((i, step) => {
        const afterPause = step > 0 && gapBetween(chunks[track[step - 1]], chunks[i]) > 0.01;
        if (afterPause || chunks[i].start - chunks[first].start > tuning.seedSeconds) first = i;
        labels[known.length + i] = known.length + first;
      });
    }
    const seconds = chunks.reduce((sum, { weight }) => sum + weight, 0);
    const max = Math.max(min, known.length + Math.ceil(X.seeds * Math.sqrt(seconds)));
    const linkage: Linkage = X.ward
      ? (s, a, b) => Math.min(-1e-9, wardLinkage(s, a, b))
      : (s, a, b) => (s - 3) / (1 / a.weight + 1 / b.weight) ** X.wp;
    return this.merged(renumber(labels), { linkage, min: max, max });
  }

  /** Chunks by voices. A chunk's own sound is left out of its voice, or it would never move. */
  private logLikelihoods(labels: readonly number[]): Matrix {
    const { chunks, known, tuning, items } = this;
    const { matrix, weights } = grouped(this.affinities, labels);
    const scores = zeros(chunks.length, weights.length);
    chunks.forEach((chunk, i) => {
      const [row, affinities] = [rowOf(scores, i), this.affinitiesOfChunk(i)];
      items.forEach(({ weight }, j) => {
        const other = chunks[j - known.length];
        const isOwn =
          other === chunk ||
          (tuning.seedSeconds > 0 &&
            other?.channel === chunk.channel &&
            gapBetween(chunk, other) < X.leave);
        row[labels[j]] += weight * (isOwn ? tuning.own : affinities[j]);
      });
      const sharpness = tuning.scale * reliability(chunk.weight, tuning);
      weights.forEach((weight, voice) => {
        row[voice] =
          sharpness *
          relativeAffinity(row[voice] / (weight + tuning.shrink), 1, rowOf(matrix, voice)[voice]);
      });
    });
    return scores;
  }

  /** Moves each chunk to the voice that it sounds like, as far as its neighbours allow. */
  private resegmented(first: number[], min: number): number[] {
    const { chunks, known } = this;
    const labels = [...first];
    const scores = this.logLikelihoods(first);
    for (const track of this.tracks) {
      const steps = zeros(track.length, scores.columns);
      track.forEach((i, step) => {
        const row = rowOf(steps, step);
        row.set(rowOf(scores, i));
        chunks.forEach((other, j) => {
          const gap = gapBetween(chunks[i], other);
          if (gap > 0.5 || linkBetween(chunks[i], other) >= 0) return;
          row[labels[known.length + j]] -=
            X.apart * Math.min(1, chunks[i].seconds) + X.clash * Math.max(0, -gap);
        });
      });
      const penalties = track.map((i, step) => {
        const afterPause = step === 0 || gapBetween(chunks[track[step - 1]], chunks[i]) > 0.01;
        if (chunks[i].localSpeaker === undefined) return afterPause ? X.vadPause : X.vadStay;
        return afterPause ? X.pause : X.stay;
      });
      viterbi(steps, penalties).forEach(
        (voice, step) => (labels[known.length + track[step]] = voice),
      );
    }
    return new Set(labels).size >= min ? renumber(labels) : first;
  }
}
