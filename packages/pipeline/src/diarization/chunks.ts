// From one channel's samples to short chunks of one voice, each with its statistics.
import { WORKING_RATE, joinFrames, type FlaggedFrames } from '@whospoke/dsp';
import { selectRows, type Matrix } from '@whospoke/models';
import { Intervals, type Span } from '../core/intervals.js';
import type { EmbeddingMethod, FrontEnd, Method } from '../methods/method.js';
import type { SegmentationNetwork } from '../networks/segmentation.js';
import { isSilent, segment, type SpeechSegment, type TimedFrames } from './segmentation.js';
import { tuningOf, type Tuning } from './tuning.js';

/** What the engine runs on. */
export interface Blocks {
  /** Without it, the front end's VAD finds the speech, and nobody overlaps. */
  readonly segmentation?: SegmentationNetwork;
  /** Tells voices apart. */
  readonly embedder: EmbeddingMethod;
  /** Names them. It is the embedder, unless the method chosen has no embeddings. */
  readonly method: Method;
}

/** Some speech, summed up by the embedder and by the method that names. */
export interface Speech {
  readonly seconds: number;
  readonly forEmbedding: unknown;
  readonly forNaming: unknown;
}

/** The speech that gets one embedding and one label. */
export interface Chunk extends SpeechSegment, Speech {
  readonly channel: number;
  /** Those of the method that names. */
  readonly frames: Matrix;
  /** The part in which nobody else speaks on its channel. If empty, all of it was embedded. */
  readonly unshared: Intervals;
}

/** Less unshared speech than this is embedded with whatever overlaps it. */
const LEAST_UNSHARED_SECONDS = 0.2;
const LEAST_FRAMES = 3;
/** Each stage copies what it is given, so long audio goes through a little at a time. */
const PUSH_SAMPLES = 10 * WORKING_RATE;

function framesOf(frontEnd: FrontEnd, samples: Float32Array, start: number): TimedFrames {
  const stage = frontEnd.open();
  const parts: FlaggedFrames[] = [];
  for (let at = 0; at < samples.length; at += PUSH_SAMPLES) {
    parts.push(stage.push(samples.subarray(at, at + PUSH_SAMPLES)));
  }
  return { ...joinFrames([...parts, stage.finish()]), start, frameSeconds: frontEnd.frameSeconds };
}

/** The speech frames at these times, unless they are too few to tell anything. */
export function framesAt(
  frames: TimedFrames,
  { spans }: Intervals,
  { leastFlagged }: Tuning,
): Matrix | undefined {
  const { features, isSpeech, start, frameSeconds } = frames;
  const rowAt = (time: number): number =>
    Math.min(Math.max(0, Math.round((time - start) / frameSeconds)), features.rows);
  const rows: number[] = [];
  for (const span of spans) {
    for (let row = rowAt(span.start); row < rowAt(span.end); row++) rows.push(row);
  }
  const flagged = rows.filter((row) => isSpeech[row]);
  const chosen = flagged.length >= leastFlagged * rows.length ? flagged : rows;
  return chosen.length >= LEAST_FRAMES ? selectRows(features, chosen) : undefined;
}

/** The methods whose frames are needed: the embedder first, and the one that names last. */
export const methodsOf = ({ embedder, method }: Blocks): Method[] => [
  ...new Set([embedder, method]),
];

/** Sums up the speech at these times. `frames` are those of `methodsOf(blocks)`. */
export async function speechAt(
  blocks: Blocks,
  frames: readonly TimedFrames[],
  times: Intervals,
): Promise<(Speech & Pick<Chunk, 'frames'>) | undefined> {
  const rows = frames.map((each) => framesAt(each, times, tuningOf(blocks.embedder)));
  if (!rows.every((each) => each !== undefined)) return undefined;
  const statistics = await Promise.all(
    methodsOf(blocks).map(({ extractor }, i) => extractor.statistics(rows[i], 'test')),
  );
  const seconds = rows[0].rows * frames[0].frameSeconds;
  return {
    seconds,
    forEmbedding: statistics[0],
    forNaming: statistics.at(-1),
    frames: rows.at(-1)!,
  };
}

/** One or more stretches of speech as one. */
export function pooled({ embedder, method }: Blocks, parts: readonly Speech[]): Speech {
  const forEmbedding = embedder.extractor.pool(parts.map((part) => part.forEmbedding));
  return {
    seconds: parts.reduce((sum, { seconds }) => sum + seconds, 0),
    forEmbedding,
    forNaming:
      method === embedder
        ? forEmbedding
        : method.extractor.pool(parts.map((part) => part.forNaming)),
  };
}

/** The part of a span in which none of the others speaks, if that is enough to embed. */
export function unsharedPart(span: Span, others: Intervals): Intervals {
  const unshared = others.gaps(span);
  const isEnough = unshared.duration >= Math.min(LEAST_UNSHARED_SECONDS, span.end - span.start);
  return isEnough ? unshared : Intervals.of([]);
}

/** Cuts a segment into parts that hold equally much unshared speech, about `seconds` each. */
function cut(whole: Span, overlap: Intervals, seconds: number): Span[] {
  const { spans, duration } = overlap.gaps(whole);
  const count = Math.max(1, Math.round(duration / seconds));
  const edges = [whole.start];
  let before = 0;
  for (const { start, end } of spans) {
    for (
      let due;
      edges.length < count && (due = (edges.length * duration) / count - before) <= end - start;
    ) {
      edges.push(start + due);
    }
    before += end - start;
  }
  return edges.map((start, i) => ({ start, end: edges[i + 1] ?? whole.end }));
}

/** Segments one channel's audio, which begins at `start`, and sums up each moment of speech once. */
export async function chunksOf(
  blocks: Blocks,
  { samples, start, channel }: { samples: Float32Array; start: number; channel: number },
  signal?: AbortSignal,
): Promise<Chunk[]> {
  if (isSilent(samples)) return [];
  const frames = methodsOf(blocks).map(({ frontEnd }) => framesOf(frontEnd, samples, start));
  const segments = await segment(blocks.segmentation, { samples, start }, frames[0]);
  const overlap = Intervals.overlap(segments.map((each) => Intervals.of([each])));
  signal?.throwIfAborted();
  const { chunkSeconds } = tuningOf(blocks.embedder);
  const chunks = segments.flatMap(({ localSpeaker, ...whole }) =>
    cut(whole, overlap, chunkSeconds).map(async (span) => {
      const unshared = unsharedPart(span, overlap);
      const speech = await speechAt(
        blocks,
        frames,
        unshared.duration > 0 ? unshared : Intervals.of([span]),
      );
      return speech ? [{ ...span, ...speech, localSpeaker, channel, unshared }] : [];
    }),
  );
  return (await Promise.all(chunks)).flat();
}
