import { WORKING_RATE } from '@whospoke/dsp';
import { stackRows, sliceRows, type Matrix, type Random } from '@whospoke/models';
import { loadMethod, type Method, type MethodName, type MethodSettings } from '@whospoke/pipeline';
import {
  QualityAccumulator,
  enrollmentStatistics,
  type Frames,
  type PaperModel,
  type QualityMeasures,
} from '@whospoke/pipeline/training';
import { bandPass, type Channel } from '../channels/samples.js';
import type { Speaker } from '../training/speakers.js';
import { CHANNELS } from './background.js';

/** One clip against one model. A clip's trials against a whole group are kept together. */
export interface PaperTrial extends Pick<PaperModel, 'profile'> {
  readonly isTarget: boolean;
  /** Whether the background has heard the channel. */
  readonly isMatched: boolean;
  readonly seconds: number;
  readonly score: number;
  readonly measures: QualityMeasures;
}

type Recordings = readonly Float32Array[];
type Played = Omit<PaperTrial, 'isMatched'>;

/** A set-up to learn from. Most are the defaults; the others teach what a setting does to scores. */
interface Round {
  readonly method: MethodName;
  readonly settings?: MethodSettings;
}

const ROUNDS: readonly Round[] = [
  { method: 'gmm' },
  { method: 'hc-gmm' },
  { method: 'gmm', settings: { components: 64 } },
  { method: 'hc-gmm' },
  { method: 'gmm' },
  { method: 'hc-gmm', settings: { criterion: 'paper' } },
  { method: 'gmm', settings: { components: 8, covariance: 'full' } },
];

export const CLIP_SECONDS = [0.75, 1.5, 3, 6, 15];
const CLIPS_PER_RECORDING = 3;
const ENROLLMENT_SECONDS = [8, 15, 30, 60];
/** Kept back from the enrolment of someone with one recording. */
const LEAST_TEST_SECONDS = 5;
const MOST_TEST_SECONDS = 24;
const GROUP_SIZE = 32;
/** Each is played through every channel. */
const GROUPS = 7;

/** Neighbours by name come from one source, so a group's strangers are not easy to tell apart. */
export async function playRounds(
  speakers: readonly Speaker[],
  random: Random,
): Promise<PaperTrial[][]> {
  const rounds: PaperTrial[][][] = [];
  for (let group = 0; group < GROUPS; group++) {
    const first = Math.floor((group * Math.max(0, speakers.length - GROUP_SIZE)) / (GROUPS - 1));
    const members = speakers.slice(first, first + GROUP_SIZE);
    for (const channel of [...CHANNELS, bandPass]) {
      const shuffled = Array.from(random.sample(members.length), (index) => members[index]);
      const played = await play(
        ROUNDS[rounds.length % ROUNDS.length],
        shuffled,
        channel(random),
        random,
      );
      const isMatched = channel !== bandPass;
      rounds.push(played.map((clip) => clip.map((trial) => ({ ...trial, isMatched }))));
    }
    console.error(`Group ${group + 1} of ${GROUPS}`);
  }
  return rounds.flat();
}

async function play(
  round: Round,
  speakers: readonly Speaker[],
  channel: Channel,
  random: Random,
): Promise<Played[][]> {
  const method = (await loadMethod(round.method, round.settings)) as Method<Frames, PaperModel>;
  const enrollments: Recordings[] = [];
  const people: Recordings[] = [];
  for (const speaker of speakers) {
    const { enrollment, tests } = divide(await speaker.read(), random);
    enrollments.push([channel(enrollment)]);
    people.push(tests.map((test) => channel(test.subarray(0, MOST_TEST_SECONDS * WORKING_RATE))));
  }
  const models: PaperModel[] = [];
  for (const recordings of enrollments) {
    models.push(method.backEnd.enroll(await enrollmentStatistics(method, recordings), undefined));
  }
  const scorer = method.backEnd.scorer(models, undefined);

  const trialsOf = (clip: Matrix, seconds: number, person: number): Played[] => {
    const quality = new QualityAccumulator();
    quality.add(clip);
    const [{ scores }, measures] = [scorer.score([clip]), quality.measures()];
    return models.map(({ profile }, i) => ({
      isTarget: i === person,
      seconds,
      score: scores[i],
      measures,
      profile,
    }));
  };
  const heard = await Promise.all(people.map((tests) => enrollmentStatistics(method, tests)));
  return heard.flatMap((tests, person) =>
    tests.flatMap((frames) => {
      const speech = stackRows(frames);
      return CLIP_SECONDS.flatMap((seconds) =>
        clipsOf(speech, Math.round(seconds / method.frontEnd.frameSeconds)).map((clip) =>
          trialsOf(clip, seconds, person),
        ),
      );
    }),
  );
}

interface Divided {
  readonly enrollment: Float32Array;
  readonly tests: Recordings;
}

/** Enrols from the start of one recording, and tests on the others, or else on the rest of it. */
function divide(recordings: Recordings, random: Random): Divided {
  const chosen = recordings[random.below(recordings.length)];
  const others = recordings.filter((recording) => recording !== chosen);
  const wanted = ENROLLMENT_SECONDS[random.below(ENROLLMENT_SECONDS.length)] * WORKING_RATE;
  if (others.length > 0) return { enrollment: chosen.subarray(0, wanted), tests: others };
  const end = Math.min(
    wanted,
    Math.max(chosen.length >> 1, chosen.length - LEAST_TEST_SECONDS * WORKING_RATE),
  );
  return { enrollment: chosen.subarray(0, end), tests: [chosen.subarray(end)] };
}

function clipsOf(speech: Matrix, frames: number): Matrix[] {
  const length = Math.min(CLIPS_PER_RECORDING, Math.floor(speech.rows / frames));
  return Array.from({ length }, (_, i) => sliceRows(speech, i * frames, (i + 1) * frames));
}
