import { joinSamples, readAudio, WORKING_RATE } from '@whospoke/dsp';
import { audioFile } from '@whospoke/dsp/node';
import { describeError } from '../core/errors.js';
import { groupBy } from '../core/group-by.js';
import { type CorpusEntry } from '../corpus/entry.js';
import { readRanges } from '../enrollment/excerpts.js';
import type { Failure } from './failure.js';
import type { Reading } from './options.js';

/** Entries from one sitting, which are heard end to end. */
export type Sitting = readonly CorpusEntry[];

/** A sitting's audio, in one pass over each file. A bad file goes to `failures`, and the rest go on. */
export async function* readSitting(
  sitting: Sitting,
  reading: Reading,
  failures: Failure[],
): AsyncGenerator<Float32Array> {
  for (const [file, entries] of groupBy(sitting, (entry) => entry.file)) {
    const ranges = entries.map(({ start = 0, end = Infinity }) => ({ start, end }));
    const [{ start, end }] = entries;
    try {
      yield* entries.length === 1
        ? readAudio(audioFile(file), { ...reading, start, end })
        : readRanges(audioFile(file), ranges, reading);
    } catch (error) {
      failures.push({ subject: file, error: describeError(error) });
    }
  }
}

/** Cuts a stream into pieces: the first of `firstSeconds`, the rest of `seconds` but for the last. */
export async function* piecesOf(
  chunks: AsyncIterable<Float32Array>,
  firstSeconds: number,
  seconds = firstSeconds,
): AsyncGenerator<Float32Array> {
  let parts: Float32Array[] = [];
  let wanted = samplesIn(firstSeconds);
  for await (let chunk of chunks) {
    while (chunk.length >= wanted) {
      yield joinSamples([...parts, chunk.subarray(0, wanted)]);
      chunk = chunk.subarray(wanted);
      parts = [];
      wanted = samplesIn(seconds);
    }
    if (chunk.length > 0) parts.push(chunk);
    wanted -= chunk.length;
  }
  if (parts.length > 0) yield joinSamples(parts);
}

/** Reads no further than `seconds`. */
export async function openingOf(
  chunks: AsyncIterable<Float32Array>,
  seconds: number,
): Promise<Float32Array> {
  for await (const piece of piecesOf(chunks, seconds)) return piece;
  return new Float32Array(0);
}

export const samplesIn = (seconds: number): number => Math.round(seconds * WORKING_RATE);
