// Embeddings of a timeline's voices, and of clips.
import { WORKING_RATE, readAudio, type AudioSource, type ReadOptions } from '@whospoke/dsp';
import { quantize, type QuantizedVector } from '@whospoke/models';
import { groupBy } from '../core/group-by.js';
import { Intervals } from '../core/intervals.js';
import { rounded, type Span } from '../core/timeline.js';
import type { Embedding, EmbeddingMethod, Quality } from '../methods/method.js';
import { statisticsOf } from '../methods/speech.js';
import type { SavedTurn } from './conversation.js';

/** A cluster in which the method found no speech has an item too, so that it is not tried again. */
export type SavedEmbedding = { readonly cluster: number } & (
  (Quality & QuantizedVector) | { readonly values?: undefined }
);

/** What is embedded of a voice, and enrolled when it is named. */
const WANTED_SECONDS = 40;
/** No span is longer, so that they come from several parts of a conversation. */
const SPAN_SECONDS = 10;
/** A change of speaker is placed no better than this. */
const MARGIN_SECONDS = 0.2;

/** Per cluster, its longest and surest stretches well clear of all others, best first. */
export function cleanestSpans(turns: readonly SavedTurn[]): Map<number, Span[]> {
  const clusters = [...groupBy(turns, ({ cluster }) => cluster)];
  const widened = ({ start, end }: Span): Span => ({
    start: start - MARGIN_SECONDS,
    end: end + MARGIN_SECONDS,
  });
  const shared = Intervals.overlap(clusters.map(([, own]) => Intervals.of(own.map(widened))));
  return new Map(
    clusters.map(([cluster, own]) => {
      const clear = own.flatMap((turn) =>
        shared.gaps(turn).spans.map((span) => ({ ...turn, ...span })),
      );
      return [cluster, bestSpans(clear.length > 0 ? clear : own)];
    }),
  );
}

function bestSpans(turns: readonly SavedTurn[]): Span[] {
  const pieces = turns.flatMap(({ start, end, confidence }) => {
    const length = Math.ceil((end - start) / SPAN_SECONDS) || 1;
    const seconds = (end - start) / length;
    return Array.from({ length }, (_, i) => ({ start: start + i * seconds, seconds, confidence }));
  });
  pieces.sort((a, b) => b.seconds * b.confidence - a.seconds * a.confidence);
  const spans: Span[] = [];
  let total = 0;
  for (const { start, seconds } of pieces) {
    spans.push({ start: rounded(start), end: rounded(start + seconds) });
    if ((total += seconds) >= WANTED_SECONDS) break;
  }
  return spans;
}

/** Embeds each cluster's spans, in one pass over the audio. */
export async function embedClusters(
  method: EmbeddingMethod,
  source: AudioSource,
  spans: ReadonlyMap<number, readonly Span[]>,
  options: ReadOptions,
): Promise<Map<number, Embedding | undefined>> {
  const embeddings = new Map<number, Embedding | undefined>();
  if (spans.size === 0) return embeddings;
  const clusters = [...spans].map(([cluster, own]) => {
    return { cluster, times: Intervals.of(own), samples: [] as Float32Array[] };
  });
  const { start = 0 } = options;
  const sampleAt = (time: number): number => Math.round((time - start) * WORKING_RATE);
  const end = Math.max(...[...spans.values()].flat().map((span) => span.end));
  let position = 0;
  for await (const chunk of readAudio(source, { ...options, end })) {
    const from = start + position / WORKING_RATE;
    for (const { times, samples } of clusters) {
      for (const span of times.crop({ start: from, end: from + chunk.length / WORKING_RATE })
        .spans) {
        samples.push(chunk.slice(sampleAt(span.start) - position, sampleAt(span.end) - position));
      }
    }
    position += chunk.length;
  }
  for (const { cluster, samples } of clusters) {
    options.signal?.throwIfAborted();
    const speech = await statisticsOf(method, samples, 'test');
    embeddings.set(cluster, speech && method.space.embed(speech.statistics));
  }
  return embeddings;
}

export function savedEmbedding(cluster: number, embedding: Embedding | undefined): SavedEmbedding {
  if (!embedding) return { cluster };
  const { vector, ...quality } = embedding;
  return { cluster, ...quality, ...quantize(vector) };
}
