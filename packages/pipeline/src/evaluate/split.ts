import { WORKING_RATE } from '@whospoke/dsp';
import { WhospokeError } from '../core/errors.js';
import { cutPauses, type CutSpeech } from '../enrollment/cut-pauses.js';
import { MIN_SPEECH_SECONDS } from '../identification/decision.js';
import type { Failure } from './failure.js';
import type { Reading } from './options.js';
import { openingOf, piecesOf, readSitting, samplesIn, type Sitting } from './sitting.js';

/** A piece with less speech than this share of a clip's length is a pause, and no test. */
const MIN_SPEECH_SHARE = 0.25;

export interface Protocol {
  readonly enrollSeconds: number;
  readonly clipSeconds: number;
  /** Per speaker. With none, nothing is held out of enrolment. */
  readonly clips: number;
  readonly reading: Reading;
}

/** The audio that enrolment has not touched. */
export interface HeldOut {
  readonly sittings: readonly Sitting[];
  /** How much of the first of them was enrolled. */
  readonly skipSeconds: number;
}

const withoutPauses = (samples: Float32Array): Promise<CutSpeech> => cutPauses([samples], Infinity);

/**
 * Enrols from the first sittings and holds out the others, the last one always. A lone sitting is
 * split in time instead: in the middle, if it is too short for a full enrolment and a clip.
 */
export async function readEnrollment(
  sittings: readonly Sitting[],
  { enrollSeconds, clipSeconds, clips, reading }: Protocol,
  failures: Failure[],
): Promise<{ recordings: readonly Float32Array[]; heldOut: HeldOut }> {
  const open = (index: number, seconds: number): Promise<Float32Array> =>
    openingOf(readSitting(sittings[index], reading, failures), seconds);

  if (clips > 0 && sittings.length === 1) {
    const audio = await open(0, enrollSeconds + clipSeconds);
    const isShort = audio.length < samplesIn(enrollSeconds + clipSeconds);
    const skipSeconds = Math.min(
      enrollSeconds,
      isShort ? audio.length / WORKING_RATE / 2 : Infinity,
    );
    const recordings = await speechToEnroll([audio.subarray(0, samplesIn(skipSeconds))]);
    return { recordings, heldOut: { sittings, skipSeconds } };
  }

  const takes: Float32Array[] = [];
  const available = clips > 0 ? sittings.length - 1 : sittings.length;
  for (let wanted = samplesIn(enrollSeconds); wanted > 0 && takes.length < available;) {
    const take = await open(takes.length, wanted / WORKING_RATE);
    takes.push(take);
    wanted -= take.length;
  }
  const heldOut = { sittings: sittings.slice(takes.length), skipSeconds: 0 };
  return { recordings: await speechToEnroll(takes), heldOut };
}

/** The takes as a store would cut them. It asks for less speech, so that short enrolments can be measured. */
async function speechToEnroll(takes: readonly Float32Array[]): Promise<readonly Float32Array[]> {
  const kept = (await Promise.all(takes.map(withoutPauses))).filter(
    ({ speechSeconds }) => speechSeconds > 0,
  );
  const seconds = kept.reduce((sum, { speechSeconds }) => sum + speechSeconds, 0);
  if (seconds >= MIN_SPEECH_SECONDS) return kept.map(({ samples }) => samples);
  throw new WhospokeError(
    'too-little-speech',
    `${seconds.toFixed(1)} s of speech is too little to enrol.`,
  );
}

/** Test clips, shared evenly among the sittings. A sitting shorter than a clip is one as it is. */
export async function* readClips(
  { sittings, skipSeconds }: HeldOut,
  { clipSeconds, clips, reading }: Protocol,
  failures: Failure[],
): AsyncGenerator<{ samples: Float32Array; sitting: Sitting }> {
  const leastSpeech = Math.min(MIN_SPEECH_SECONDS, MIN_SPEECH_SHARE * clipSeconds);
  let left = clips;
  for (const [index, sitting] of sittings.entries()) {
    if (left === 0) return;
    const leftAfter = left - Math.ceil(left / (sittings.length - index));
    let place = 0;
    for await (const samples of piecesOf(
      readSitting(sitting, reading, failures),
      skipSeconds,
      clipSeconds,
    )) {
      const isEnrolled = place === 0;
      const isRemnant = ++place > 2 && samples.length < samplesIn(clipSeconds);
      if (isEnrolled || isRemnant || (await withoutPauses(samples)).speechSeconds < leastSpeech) {
        continue;
      }
      yield { samples, sitting };
      if (--left === leftAfter) break;
    }
  }
}
