// Who says which of their phrases when.
import { WORKING_RATE, joinSamples } from '@whospoke/dsp';
import { scale, type Random } from '@whospoke/models';
import type { Turn } from '@whospoke/pipeline';
import { between } from '../channels/channel.js';
import { rms, samplesIn } from '../channels/samples.js';

export const SPEECH_LEVEL = 0.04;
const FRAME = samplesIn(0.01);

export interface Person {
  readonly speaker: string;
  /** Those not yet said. Nothing is said twice: copies would cluster as no real speech does. */
  readonly phrases: Float32Array[];
}

export interface Manner {
  readonly turnSeconds: readonly [number, number];
  /** The share of turns that begin before the last has ended. */
  readonly interruptions: number;
}

export interface Line extends Turn {
  readonly samples: Float32Array;
}

/** The loud stretches between pauses of a quarter second. */
export function phrasesOf(samples: Float32Array): Float32Array[] {
  const levels = Array.from({ length: Math.floor(samples.length / FRAME) }, (_, frame) =>
    rms(samples.subarray(frame * FRAME, (frame + 1) * FRAME)),
  );
  const sorted = levels.toSorted((a, b) => a - b);
  const [quiet, loud] = [0.05, 0.95].map((share) => sorted[Math.floor(share * sorted.length)]);
  const threshold = Math.max(loud / 30, quiet ** 0.7 * loud ** 0.3);
  const runs: [number, number][] = [];
  levels.forEach((level, frame) => {
    if (level <= threshold) return;
    const last = runs.at(-1);
    if (last && frame - last[1] < 25) last[1] = frame + 1;
    else runs.push([frame, frame + 1]);
  });
  return runs
    .filter(([from, to]) => to - from >= 40)
    .map(([from, to]) => samples.subarray(from * FRAME, to * FRAME));
}

function say({ phrases }: Person, seconds: number): Float32Array {
  const said: Float32Array[] = [];
  for (let left = samplesIn(seconds); left > 0 && phrases.length > 0;) {
    const phrase = phrases.shift()!;
    const taken =
      phrase.length > left + samplesIn(0.6) ? Math.max(left, samplesIn(0.3)) : phrase.length;
    if (taken < phrase.length) phrases.unshift(phrase.subarray(taken));
    said.push(phrase.subarray(0, taken), new Float32Array(samplesIn(0.12)));
    left -= taken;
  }
  const speech = joinSamples(said.slice(0, -1));
  return scale(speech, SPEECH_LEVEL / rms(speech));
}

/** Everyone speaks once, and then the first people speak the most, until time or phrases run out. */
export function script(
  people: readonly Person[],
  seconds: number,
  { turnSeconds, interruptions }: Manner,
  random: Random,
): Line[] {
  const lines: Line[] = [];
  for (let now = 0.5; now < seconds;) {
    const ready = people.filter(
      ({ speaker, phrases }) =>
        phrases.length > 0 && (people.length === 1 || speaker !== lines.at(-1)?.speaker),
    );
    if (ready.length === 0) break;
    const person =
      people[lines.length] ?? ready[Math.floor(ready.length * random.uniform() ** 1.5)];
    const samples = say(person, between(random, ...turnSeconds));
    const pause = random.uniform() < 0.4 ? 0 : between(random, 0.2, 1.5);
    const gap = random.uniform() < interruptions ? -between(random, 0.3, 2) : pause;
    const ownEnd = lines.findLast(({ speaker }) => speaker === person.speaker)?.end ?? 0;
    const start = Math.max(now + gap, ownEnd + 0.1, (lines.at(-1)?.start ?? 0) + 0.4);
    const end = start + samples.length / WORKING_RATE;
    lines.push({ start, end, speaker: person.speaker, samples });
    now = Math.max(now, end);
  }
  return lines;
}
