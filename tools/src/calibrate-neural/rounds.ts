// Groups of speakers, enrolled and tested through random set-ups by the method as it ships.
import { WORKING_RATE, joinSamples } from '@whospoke/dsp';
import type { Random } from '@whospoke/models';
import type { Band, Embedding, EmbeddingMethod } from '@whospoke/pipeline';
import { statisticsOf } from '@whospoke/pipeline/training';
import { chain, logBetween } from '../channels/channel.js';
import {
  bandPass,
  lossy,
  microphone,
  recordedNoise,
  room,
  steadyNoise,
  telephone,
  type Channel,
  type ChannelKind,
} from '../channels/samples.js';
import type { Speaker } from '../training/speakers.js';

/** One group's embeddings. Lists are by speaker. */
export interface Round {
  /** The corpus that the group is from: the letters that its speakers' names start with. */
  readonly source: string;
  readonly setUp: string;
  /** By the band of the test. */
  readonly enrolled: readonly Readonly<Record<Band, Embedding>>[];
  readonly tests: readonly (readonly Embedding[])[];
}

const ENROLLMENT_SECONDS = [7, 30] as const;
/** Each speaker's test speech is cut into clips this long, which are also tested all together. */
const CLIP_SECONDS = [1.3, 2, 3, 3, 4];
const TEST_SAMPLES = CLIP_SECONDS.reduce((sum, seconds) => sum + seconds) * WORKING_RATE;
const GROUP_SIZE = 32;
/** Speakers who are tested through one draw of a set-up. Starting a codec is slow. */
const SPEAKERS_PER_DRAW = 4;

/** Strangers who share a poor set-up with the enrolled are the ones most easily taken for them. */
const SHARED = Object.entries({
  telephone,
  room: chain(microphone, room),
  lossy: chain(microphone, lossy),
  noise: chain(microphone, steadyNoise),
  band: bandPass,
});
const SHARED_PER_GROUP = 2;

interface Material {
  readonly enrollment: Float32Array;
  readonly test: Float32Array;
}

/** Tests come from other recordings where there are any. Undefined with too little audio. */
function divide([first, ...others]: readonly Float32Array[], random: Random): Material | undefined {
  const share = Math.ceil(TEST_SAMPLES / others.length);
  const test =
    others.length > 0
      ? joinSamples(others.map((other) => other.subarray(0, share)))
      : first.subarray(-TEST_SAMPLES);
  const available = first.length - (others.length > 0 ? 0 : TEST_SAMPLES);
  if (test.length < TEST_SAMPLES || available < ENROLLMENT_SECONDS[0] * WORKING_RATE) return;
  const wanted = logBetween(random, ...ENROLLMENT_SECONDS) * WORKING_RATE;
  return { enrollment: first.subarray(0, Math.min(wanted, available)), test };
}

/** Passes several recordings through a channel in one go. */
function through(channel: Channel, recordings: readonly Float32Array[]): Float32Array[] {
  const passed = channel(joinSamples(recordings));
  let end = 0;
  return recordings.map(({ length }) => passed.subarray(end, (end += length)));
}

export async function playRounds(
  method: EmbeddingMethod,
  speakers: readonly Speaker[],
  sounds: readonly Float32Array[],
  random: Random,
): Promise<Round[]> {
  const { backEnd, extractor, space } = method;
  const noise = recordedNoise(sounds);
  const perTest = { room: chain(microphone, room), noise, lossy, telephone };

  async function enroll(recordings: readonly Float32Array[]): Promise<Round['enrolled']> {
    const enrolled = [];
    for (const samples of recordings) {
      const speech = await statisticsOf(method, [samples], 'enrollment');
      const model = backEnd.enroll([speech!.statistics], undefined);
      const [wide, narrow] = [space.embedModel(model, 'wide'), space.embedModel(model, 'narrow')];
      enrolled.push({ wide, narrow });
    }
    return enrolled;
  }

  async function test(recordings: readonly Float32Array[]): Promise<Round['tests']> {
    const tests = [];
    for (const samples of recordings) {
      const clips = [];
      let end = 0;
      for (const seconds of CLIP_SECONDS) {
        const clip = samples.subarray(end, (end += seconds * WORKING_RATE));
        const speech = await statisticsOf(method, [clip], 'test');
        if (speech && speech.seconds >= 0.8) clips.push(speech.statistics);
      }
      const whole = clips.length > 1 ? [extractor.pool(clips)] : [];
      tests.push([...clips, ...whole].map((statistics) => space.embed(statistics)));
    }
    return tests;
  }

  const rounds: Round[] = [];
  let draws = 0;
  for (const { source, group } of await groupsOf(speakers, random)) {
    const [enrollments, clips] = [
      group.map((each) => each.enrollment),
      group.map((each) => each.test),
    ];
    const plain = { source, enrolled: await enroll(enrollments), tests: await test(clips) };
    rounds.push({ ...plain, setUp: 'as recorded' });
    for (const [name, kind] of Object.entries<ChannelKind>(perTest)) {
      const passed = clips.flatMap((_clip, i) =>
        i % SPEAKERS_PER_DRAW ? [] : through(kind(random), clips.slice(i, i + SPEAKERS_PER_DRAW)),
      );
      rounds.push({ ...plain, setUp: `${name} in the test`, tests: await test(passed) });
    }
    for (let i = 0; i < SHARED_PER_GROUP; i++) {
      const [name, kind] = SHARED[draws++ % SHARED.length];
      const channel = kind(random);
      const enrolled = await enroll(through(channel, enrollments));
      const tests = await test(through(channel, clips));
      rounds.push({ source, setUp: `${name} in both`, enrolled, tests });
      rounds.push({ ...plain, setUp: `${name} in the enrolment`, enrolled });
    }
    console.error(`${rounds.length} rounds`);
  }
  return rounds;
}

/** Up to two groups per source, of those with the most recordings: only they show another day. */
async function groupsOf(
  speakers: readonly Speaker[],
  random: Random,
): Promise<{ source: string; group: Material[] }[]> {
  const sourceOf = ({ name }: Speaker): string => name.replace(/\d.*/, '');
  const groups = [];
  for (const source of new Set(speakers.map(sourceOf))) {
    const members = speakers.filter((speaker) => sourceOf(speaker) === source);
    const usable: Material[] = [];
    for (const { read } of members.sort((a, b) => b.recordings - a.recordings)) {
      if (usable.length === 2 * GROUP_SIZE) break;
      const material = divide(await read(), random);
      if (material) usable.push(material);
    }
    groups.push(
      ...[0, 1].map((half) => ({ source, group: usable.filter((_, i) => i % 2 === half) })),
    );
  }
  return groups;
}
