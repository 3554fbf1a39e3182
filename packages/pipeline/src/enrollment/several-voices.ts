// Whether a file holds more than one person. Cheap signs of it come from the work that enrolment
// does anyway; only then is the file diarized, and its voices compared.
import { WORKING_RATE } from '@whospoke/dsp';
import { addTo, dot } from '@whospoke/models';
import { WhospokeError } from '../core/errors.js';
import { Intervals, type Span } from '../core/intervals.js';
import type { Timeline } from '../core/timeline.js';
import type { Embedding, EmbeddingMethod, EmbeddingSpace } from '../methods/method.js';
import { statisticsOf } from '../methods/speech.js';
import { unpackInPieces } from '../store/speech.js';
import { clockTime } from '../text/clock.js';
import { cutPauses, type ReadFile } from './reading.js';
import { bestCorrelation, envelopeOf } from './same-audio.js';
import { areTwoPeople, llrBetween, neighborLlrs, riseFor, thresholdsOf } from './speaker-checks.js';

/** A second voice counts from this much speech. Less is a cough or a "yes". */
const LEAST_SECONDS = 2;
const LEAST_SHARE = 0.05;
/** A diarizer can pick a few odd seconds out of anyone's speech, so these have to differ by more. */
const SHORT_VOICE = { seconds: 4, margin: 3 };
/** Channels whose loudness goes up and down together are one sound. */
const ONE_SOUND_CORRELATION = 0.8;
const LISTED_TURNS = 4;
/** A listed turn goes on over shorter pauses than this. */
const PAUSE_SECONDS = 1.5;

/** Whether the segments of a recording fall into two groups that are little alike. */
export function isUneven(judge: EmbeddingMethod, segments: readonly Embedding[]): boolean {
  const rise = riseFor(judge, Math.max(...neighborLlrs(judge, segments)));
  return splitLlr(judge.space, segments) < thresholdsOf(judge).uneven + rise;
}

/** One step of 2-means from the farthest pair, and the mean LLR across the two groups. */
function splitLlr(space: EmbeddingSpace, segments: readonly Embedding[]): number {
  if (segments.length < 2) return Infinity;
  const sumOf = (group: readonly Embedding[]): Float32Array => {
    const sum = new Float32Array(segments[0].vector.length);
    for (const { vector } of group) addTo(sum, vector, 1 / group.length);
    return sum;
  };
  const farthestFrom = (vector: Float32Array): Embedding => {
    const cosines = segments.map((segment) => dot(segment.vector, vector));
    return segments[cosines.indexOf(Math.min(...cosines))];
  };
  const outlier = farthestFrom(sumOf(segments));
  const opposite = farthestFrom(outlier.vector);
  const near = segments.filter(
    ({ vector }) => dot(vector, outlier.vector) > dot(vector, opposite.vector),
  );
  const far = segments.filter((segment) => !near.includes(segment));
  return near.length === 0 ? Infinity : space.llr(dot(sumOf(near), sumOf(far)), outlier, opposite);
}

/** Throws `several-voices` if two voices of the timeline of `speech` are clearly two people. */
export async function requireOneVoice(
  judge: EmbeddingMethod,
  { speech, clock }: ReadFile,
  { turns }: Timeline,
  name: string,
): Promise<void> {
  const samplesAt = ({ start, end }: Span): Iterable<Float32Array> => {
    const [from, to] = [start, end].map((time) => 2 * Math.round(time * WORKING_RATE));
    return unpackInPieces({ ...speech, pcm: speech.pcm.subarray(from, to) });
  };
  const all = [...new Set(turns.map(({ voice }) => voice))].map((id) =>
    Intervals.of(turns.filter(({ voice }) => voice === id)),
  );
  const overlap = Intervals.overlap(all);
  const voices = await distinct(
    judge,
    all,
    function* (times) {
      for (const span of times.difference(overlap).spans) yield* samplesAt(span);
    },
    (times) => times.duration,
  );
  if (voices.length < 2) return;
  const lines = voices.map((times, i) => `voice ${i + 1} ${during(times.spans.flatMap(clock))}`);
  throw new WhospokeError(
    'several-voices',
    `${name} holds ${voices.length} voices: ${lines.join('; ')}. ` +
      "Enrol one person's part of it, or use force if it is all one person.",
  );
}

/** Throws `several-voices` if two channels clearly hold two people, as those of a call do. */
export async function requireOneParty(
  judge: EmbeddingMethod,
  { channels, channelClock }: ReadFile,
  name: string,
): Promise<void> {
  const envelopes = channels.map(envelopeOf);
  const isApart = (index: number): boolean =>
    envelopes
      .slice(0, index)
      .every(
        (earlier) => bestCorrelation(envelopes[index], earlier).correlation < ONE_SOUND_CORRELATION,
      );
  const apart = [...channels.keys()].filter(isApart);
  if (apart.length < 2) return;
  const sides = await Promise.all(
    apart.map(async (index) => {
      const pieces: Float32Array[] = [];
      return {
        index,
        pieces,
        ...(await cutPauses(channels[index], (piece) => pieces.push(piece))),
      };
    }),
  );
  const parties = await distinct(
    judge,
    sides,
    ({ pieces }) => pieces,
    (side) => side.soundSeconds,
  );
  if (parties.length < 2) return;
  const lines = parties.map(({ index, clock }) => {
    const spans = clock({ start: 0, end: Infinity }).flatMap(channelClock);
    return `channel ${index + 1} ${during(spans)}`;
  });
  throw new WhospokeError(
    'several-voices',
    `${name} holds ${parties.length} voices: ${lines.join('; ')}. ` +
      "Enrol one person's channel, or use force if it is all one person.",
  );
}

/** Those that have enough speech, and are clearly not the same person as any longer one. */
async function distinct<Voice>(
  judge: EmbeddingMethod,
  voices: readonly Voice[],
  samplesOf: (voice: Voice) => Iterable<Float32Array>,
  secondsOf: (voice: Voice) => number,
): Promise<Voice[]> {
  const total = voices.reduce((sum, voice) => sum + secondsOf(voice), 0);
  const least = Math.max(LEAST_SECONDS, LEAST_SHARE * total);
  const long = voices.filter((voice) => secondsOf(voice) >= least);
  if (long.length < 2) return long;
  const people = new Map<Voice, unknown>();
  for (const voice of long.toSorted((a, b) => secondsOf(b) - secondsOf(a))) {
    const speech = await statisticsOf(judge, samplesOf(voice), 'test');
    if (!speech || speech.seconds < LEAST_SECONDS) continue;
    const margin = secondsOf(voice) < SHORT_VOICE.seconds ? SHORT_VOICE.margin : 0;
    let isNew = true;
    for (const [other, statistics] of people) {
      const llr = llrBetween(judge, statistics, speech.statistics);
      const sides = [voice, other].map((each) => () => samplesOf(each));
      isNew &&= await areTwoPeople(judge, llr, thresholdsOf(judge).secondVoice - margin, sides);
    }
    if (isNew) people.set(voice, speech.statistics);
  }
  return voices.filter((voice) => people.has(voice));
}

function during(times: readonly Span[]): string {
  const { spans } = Intervals.of(times, PAUSE_SECONDS);
  const listed = spans
    .slice(0, LISTED_TURNS)
    .map(({ start, end }) => `${clockTime(start)}-${clockTime(end)}`);
  const more = spans.length - listed.length;
  return `at ${listed.join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
}
