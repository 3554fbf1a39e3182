import { WORKING_RATE } from '@whospoke/dsp';
import { checkWhole } from '../core/checks.js';
import type { Timeline, Turn } from '../core/timeline.js';
import type { Roster } from './frame-method.js';
import { Diarizer, type EmbeddingMethod, type NumberedSpan } from './diarizer.js';
import { grouped } from './labels.js';
import { MAX_SPEAKERS } from './linker.js';
import { Tracker } from './tracker.js';
import { TurnWriter } from './turns.js';

interface DiarizeOptions {
  /** The number of speakers, where it is known. */
  readonly count?: number;
  /** Tells the voices apart. */
  readonly method: EmbeddingMethod;
  /** People whose voices get their names. */
  readonly roster?: Roster;
  readonly minConfidence?: number;
}

/** The name that a tracker gave to the middle of each span. */
function namesOf(spans: readonly NumberedSpan[], turns: readonly Turn[]): (string | null)[] {
  let next = 0;
  return spans.map(({ start, end }) => {
    const middle = (start + end) / 2;
    while (next < turns.length && turns[next].end <= middle) next++;
    return next < turns.length && turns[next].start <= middle ? turns[next].speaker : null;
  });
}

/** The name that more than half of the list has, if any. */
function majorityOf(names: readonly (string | null)[]): string | null {
  const median = names.toSorted()[Math.floor(names.length / 2)];
  return names.filter((name) => name === median).length > names.length / 2 ? median : null;
}

/** Hands out `speaker-1`, `speaker-2` and so on, but never a name that someone is enrolled under. */
function anonymousLabels(enrolled: readonly string[]): (speaker: number) => string {
  const labels: string[] = [];
  let given = 0;
  return (speaker) => {
    while (!labels[speaker]) {
      const label = `speaker-${++given}`;
      if (!enrolled.includes(label)) labels[speaker] = label;
    }
    return labels[speaker];
  };
}

/** Who spoke when, enrolled or not, in a whole recording given as samples at the working rate. */
export async function diarizeAudio(
  chunks: AsyncIterable<Float32Array> | Iterable<Float32Array>,
  { count, method, roster, minConfidence }: DiarizeOptions,
): Promise<Timeline> {
  checkWhole('The number of speakers', count, 1, MAX_SPEAKERS);
  const diarizer = new Diarizer(method, count);
  const tracker = roster && new Tracker(roster, { minConfidence });
  let samples = 0;
  for await (const chunk of chunks) {
    samples += chunk.length;
    diarizer.push(chunk);
    tracker?.push(chunk);
  }
  tracker?.finish();
  const spans = diarizer.finish();

  const tracked = namesOf(spans, tracker?.timeline().turns ?? []);
  const names = grouped(
    tracked,
    spans.map(({ number }) => number),
  ).map(majorityOf);
  const anonymous = anonymousLabels(roster?.names ?? []);
  const writer = new TurnWriter();
  writer.write(
    spans.map(({ start, end, number }, span) => {
      // A recognised turn outranks its cluster, unless that could break the count that was given.
      const name = (count ? null : tracked[span]) ?? names[number];
      return { start, end, speaker: name ?? anonymous(number) };
    }),
  );
  writer.finish(samples / WORKING_RATE);
  return writer.timeline(samples / WORKING_RATE);
}
