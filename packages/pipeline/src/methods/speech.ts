// From samples to the statistics of their speech.
import { WORKING_RATE, joinFrames, type FlaggedFrames } from '@whospoke/dsp';
import { sliceRows, stackRows, type Matrix } from '@whospoke/models';
import type { FrontEnd, Method, Purpose, Samples, Segment, Segmenter } from './method.js';

/** Each stage copies what it is given, so a long recording goes through a little at a time. */
const CHUNK_SAMPLES = 10 * WORKING_RATE;

/** The statistics of a recording's speech, and how much of it there is. */
export interface SpeechStatistics<Statistics = unknown> {
  readonly statistics: Statistics;
  readonly seconds: number;
}

/**
 * Sums up a recording of one person, in bounded memory. All of it counts in enrolment, and a long
 * test is sampled evenly. Undefined without speech.
 */
export async function statisticsOf<Statistics>(
  { segmenter, extractor }: Method<Statistics>,
  samples: Samples,
  purpose: Purpose,
): Promise<SpeechStatistics<Statistics> | undefined> {
  let seconds = 0;
  async function* counted(): AsyncGenerator<Segment> {
    for await (const segment of segmenter.segments(samples)) {
      seconds += segment.seconds;
      yield segment;
    }
  }
  const segments =
    purpose === 'test' ? await sampleEvenly(counted(), extractor.enoughSeconds) : counted();
  let pooled: Statistics | undefined;
  for await (const { frames } of segments) {
    const part = await extractor.statistics(frames, purpose);
    pooled = pooled === undefined ? part : extractor.pool([pooled, part]);
  }
  return pooled === undefined ? undefined : { statistics: pooled, seconds };
}

/** The `enrollment` statistics of each recording that holds speech. */
export async function enrollmentStatistics<Statistics>(
  method: Method<Statistics>,
  recordings: Iterable<Float32Array | Samples>,
): Promise<Statistics[]> {
  const found: Statistics[] = [];
  for (const recording of recordings) {
    const samples = recording instanceof Float32Array ? [recording] : recording;
    const speech = await statisticsOf(method, samples, 'enrollment');
    if (speech) found.push(speech.statistics);
  }
  return found;
}

/** About `seconds` of speech, spread over a stream whose length is not known beforehand. */
async function sampleEvenly(segments: AsyncIterable<Segment>, seconds: number): Promise<Segment[]> {
  let kept: Segment[] = [];
  const excess = (): number => kept.reduce((sum, segment) => sum + segment.seconds, 0) / seconds;
  let [seen, stride] = [0, 1];
  for await (const segment of segments) {
    if (seen++ % stride > 0) continue;
    kept.push(segment);
    if (excess() <= 4) continue;
    kept = kept.filter((_segment, i) => i % 2 === 0);
    stride *= 2;
  }
  const length = Math.min(kept.length, Math.ceil(kept.length / excess()) || 0);
  return Array.from({ length }, (_, i) => kept[Math.floor(((i + 0.5) * kept.length) / length)]);
}

/**
 * Cuts what the front end's VAD flags into segments of `seconds`, or up to half more at the end.
 * `marginSeconds` more are kept on each side of speech.
 */
export function vadSegmenter(
  frontEnd: FrontEnd,
  seconds: number,
  marginSeconds: number = 0,
): Segmenter {
  const { frameSeconds } = frontEnd;
  const length = Math.round(seconds / frameSeconds);
  const margin = Math.round(marginSeconds / frameSeconds);
  return {
    async *segments(samples) {
      let waiting: Matrix[] = [];
      /** Per waiting row, its place among all frames, and whether it is speech. */
      const places: number[] = [];
      const flags: number[] = [];
      let seen = 0;
      const take = (rows: number): Segment => {
        const all = waiting.length > 1 ? stackRows(waiting) : waiting[0];
        waiting = [sliceRows(all, rows, all.rows)];
        const taken = places.splice(0, rows);
        return {
          start: taken[0] * frameSeconds,
          end: (taken[rows - 1] + 1) * frameSeconds,
          frames: sliceRows(all, 0, rows),
          seconds: flags.splice(0, rows).reduce((sum, flag) => sum + flag) * frameSeconds,
        };
      };
      for await (const { features, isSpeech, isKept } of widened(
        framesOf(frontEnd, samples),
        margin,
      )) {
        const kept = speechOf({ features, isSpeech: isKept });
        if (kept.rows > 0) waiting.push(kept);
        for (let i = 0; i < isKept.length; i++, seen++) {
          if (!isKept[i]) continue;
          places.push(seen);
          flags.push(isSpeech[i]);
        }
        while (places.length > 1.5 * length) yield take(length);
      }
      if (places.length > 0) yield take(places.length);
    },
  };
}

/** Marks the frames that lie within `margin` of speech, which takes that many frames' delay. */
async function* widened(
  stream: AsyncIterable<FlaggedFrames>,
  margin: number,
): AsyncGenerator<FlaggedFrames & { isKept: Uint8Array }> {
  let held: (FlaggedFrames & { isKept: Uint8Array }) | undefined;
  let sinceSpeech = Infinity;
  for await (const next of stream) {
    const { features, isSpeech } = held?.isKept.length ? joinFrames([held, next]) : next;
    const isKept = new Uint8Array(isSpeech.length);
    isKept.set(held?.isKept ?? []);
    for (let i = isSpeech.length - next.isSpeech.length; i < isSpeech.length; i++) {
      if (isSpeech[i] && sinceSpeech > 0) isKept.fill(1, Math.max(0, i - margin), i);
      sinceSpeech = isSpeech[i] ? 0 : sinceSpeech + 1;
      isKept[i] = Number(sinceSpeech <= margin);
    }
    const part = (start: number, end: number): NonNullable<typeof held> => ({
      features: sliceRows(features, start, end),
      isSpeech: isSpeech.subarray(start, end),
      isKept: isKept.subarray(start, end),
    });
    const ready = Math.max(0, isSpeech.length - margin);
    held = part(ready, isSpeech.length);
    yield part(0, ready);
  }
  if (held) yield held;
}

async function* framesOf(frontEnd: FrontEnd, samples: Samples): AsyncGenerator<FlaggedFrames> {
  const stage = frontEnd.open();
  for await (const chunk of samples) {
    for (let at = 0; at < chunk.length; at += CHUNK_SAMPLES) {
      yield stage.push(chunk.subarray(at, at + CHUNK_SAMPLES));
    }
  }
  yield stage.finish();
}

/** The rows of the frames that are speech. */
export function speechOf({ features, isSpeech }: FlaggedFrames): Matrix {
  const { columns } = features;
  let rows = 0;
  for (let frame = 0; frame < isSpeech.length; frame++) rows += isSpeech[frame];
  const data = new Float32Array(rows * columns);
  let filled = 0;
  for (let start = isSpeech.indexOf(1); start >= 0;) {
    const pause = isSpeech.indexOf(0, start);
    const end = pause < 0 ? isSpeech.length : pause;
    data.set(features.data.subarray(start * columns, end * columns), filled);
    filled += (end - start) * columns;
    start = isSpeech.indexOf(1, end);
  }
  return { rows, columns, data };
}
