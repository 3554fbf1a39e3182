// The engine for whole recordings: segment, embed and cluster, a block of minutes at a time.
import { WORKING_RATE, joinSamples } from '@whospoke/dsp';
import { addTo, rowOf, zeros, type Matrix } from '@whospoke/models';
import pLimit from 'p-limit';
import { groupBy } from '../core/group-by.js';
import type { Band, FrameScorer } from '../methods/method.js';
import { centroidOf, type Centroid } from './affinity.js';
import { chunksOf, pooled, type Blocks, type Chunk, type Speech } from './chunks.js';
import { Clusterer, type Recognize } from './clustering.js';
import { MAX_VOICES, type Bounds, type Settings } from './options.js';
import { FRAME_SCALE, tuningOf } from './tuning.js';
import type { Attribution } from './turns.js';

/** One cluster of speech. */
export interface Voice {
  readonly centroid: Centroid;
  readonly speech: Speech;
  /** Its place in the closed set, where that has already decided. */
  readonly candidate?: number;
  readonly attributions: readonly Attribution[];
}

/** The only people who speak. */
export interface ClosedSet {
  readonly size: number;
  readonly scorer: FrameScorer;
}

/** It bounds the memory and the cost of clustering. The last block may be half as long again. */
const BLOCK_SAMPLES = 90 * WORKING_RATE;

/** Clusters each block's speech together with the voices found so far, of which it keeps sums only. */
export class Diarizer {
  private voices: Voice[] = [];
  /** Per channel, the samples that wait for their block. */
  private waiting: Float32Array[][] = [];
  private waitingSamples = 0;
  private band?: Band;
  /** Settles when every block that was started is in `voices`. */
  private clustered: Promise<void> = Promise.resolve();
  /** Bounds the frames in memory, however many channels there are. */
  private readonly inTurn = pLimit(2);

  private offset: number;

  constructor(
    private readonly blocks: Blocks,
    private readonly settings: Settings,
    private readonly closedSet?: ClosedSet,
    /** Who some speech is, if anyone. Two people are then not taken for one, however alike. */
    private readonly recognize?: (speech: Speech) => number | undefined,
  ) {
    this.offset = settings.offset;
  }

  /** Takes over the next samples of each channel. */
  async push(channels: readonly Float32Array[]): Promise<void> {
    channels.forEach((samples, channel) =>
      (this.waiting[channel] ??= [new Float32Array(this.waitingSamples)]).push(samples),
    );
    this.waitingSamples += channels[0].length;
    while (this.waitingSamples > 1.5 * BLOCK_SAMPLES) {
      const earlier = this.clustered;
      this.startBlock(BLOCK_SAMPLES, { ...this.settings, max: MAX_VOICES });
      await earlier;
    }
  }

  /** The voices, in order of first appearance. */
  async finish(): Promise<Voice[]> {
    this.startBlock(this.waitingSamples, this.settings);
    await this.clustered;
    return this.voices;
  }

  /** The networks may work on other threads meanwhile, so this one goes on to read the next block. */
  private startBlock(length: number, bounds: Bounds): void {
    const start = this.offset / WORKING_RATE;
    const chunks = this.waiting.map((parts, channel) => {
      const all = joinSamples(parts);
      this.waiting[channel] = [all.slice(length)];
      return this.inTurn(() =>
        chunksOf(
          this.blocks,
          { samples: all.subarray(0, length), start, channel },
          this.settings.signal,
        ),
      );
    });
    this.offset += length;
    this.waitingSamples -= length;
    this.clustered = Promise.all([Promise.all(chunks), this.clustered]).then(([found]) =>
      this.cluster(
        found.flat().sort((a, b) => a.start - b.start),
        bounds,
      ),
    );
    // A failure is thrown by the next `push` or by `finish`, if either is called.
    this.clustered.catch(() => undefined);
  }

  private cluster(chunks: readonly Chunk[], bounds: Bounds): void {
    const { blocks, voices, closedSet, recognize } = this;
    if (voices.length + chunks.length === 0) return;
    const { space } = blocks.embedder;
    const band = (this.band ??= space.band(pooled(blocks, chunks).forEmbedding));
    const tuning = tuningOf(blocks.embedder);
    const embedded = chunks.map((chunk) => {
      const embedding = space.embed(chunk.forEmbedding, band);
      return {
        ...chunk,
        ...centroidOf(embedding, chunk.channel, chunk.unshared.duration === 0, tuning),
      };
    });
    const known = voices.map(({ centroid }) => centroid);
    const clusterer = new Clusterer(known, embedded, tuning);
    const speech = [...voices.map((voice) => voice.speech), ...chunks];
    const recognizeItems: Recognize | undefined =
      recognize &&
      ((items) =>
        recognize(
          pooled(
            blocks,
            items.map((i) => speech[i]),
          ),
        ));
    const { labels, confidences, centroids, candidates } = closedSet
      ? clusterer.assign(
          frameLogLikelihoodsOf(chunks, closedSet),
          voices.map(({ candidate }) => candidate!),
        )
      : { ...clusterer.cluster(bounds, band, recognizeItems), candidates: [] };

    const earlier = groupBy(voices.keys(), (i) => labels[i]);
    const added = groupBy(chunks.keys(), (i) => labels[voices.length + i]);
    this.voices = centroids.map((centroid, label) => {
      const merged = (earlier.get(label) ?? []).map((i) => voices[i]);
      const own = added.get(label) ?? [];
      const clean = [
        ...merged.map(({ speech }) => speech),
        ...own.map((i) => chunks[i]).filter(({ unshared }) => unshared.duration > 0),
      ];
      return {
        centroid,
        candidate: candidates.at(label),
        speech: pooled(blocks, clean.length > 0 ? clean : own.map((i) => chunks[i])),
        attributions: [
          ...merged.flatMap(({ attributions }) => attributions),
          ...own.map((i) => ({
            start: chunks[i].start,
            end: chunks[i].end,
            confidence: confidences[i],
          })),
        ],
      };
    });
  }
}

function frameLogLikelihoodsOf(chunks: readonly Chunk[], { size, scorer }: ClosedSet): Matrix {
  const scores = zeros(chunks.length, size);
  chunks.forEach(({ frames }, i) =>
    addTo(rowOf(scores, i), scorer.frameLogLikelihoods(frames), FRAME_SCALE),
  );
  return scores;
}
