import { WORKING_RATE, readAudio, type AudioSource, type ReadOptions } from '@whospoke/dsp';
import { WhospokeError } from '../core/errors.js';
import type { Span } from '../core/timeline.js';

/** Stretches of a stream, counted in samples: ascending, and apart from each other. */
export class Excerpts {
  private readonly stretches: { start: number; end: number }[] = [];
  /** Samples that `cut` has seen. */
  position = 0;

  /** Starts must not go back. Stretches that overlap become one. */
  add(start: number, end: number): void {
    const last = this.stretches.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else this.stretches.push({ start, end });
  }

  /** Copies of what falls within the stretches, of the stream's next chunk. */
  cut(chunk: Float32Array): Float32Array[] {
    const offset = this.position;
    this.position += chunk.length;
    while (this.stretches.length > 0 && this.stretches[0].end <= offset) this.stretches.shift();
    const parts: Float32Array[] = [];
    for (const { start, end } of this.stretches) {
      if (start >= this.position) break;
      parts.push(chunk.slice(Math.max(start - offset, 0), end - offset));
    }
    return parts;
  }
}

/** Some stretches of a recording, end to end, from one pass over it. */
export async function* readRanges(
  source: AudioSource,
  ranges: readonly Span[],
  options: ReadOptions,
): AsyncGenerator<Float32Array> {
  if (ranges.length === 0 || !ranges.every(({ start, end }) => start >= 0 && end > start)) {
    throw new WhospokeError(
      'invalid-argument',
      'A range must start at 0 or later, and end after that.',
    );
  }
  const sorted = ranges.toSorted((a, b) => a.start - b.start);
  const { start } = sorted[0];
  const end = sorted.reduce((latest, range) => Math.max(latest, range.end), 0);
  const sampleAt = (seconds: number): number => Math.round((seconds - start) * WORKING_RATE);
  const excerpts = new Excerpts();
  for (const range of sorted) excerpts.add(sampleAt(range.start), sampleAt(range.end));
  for await (const chunk of readAudio(source, { ...options, start, end })) {
    yield* excerpts.cut(chunk);
  }
}
