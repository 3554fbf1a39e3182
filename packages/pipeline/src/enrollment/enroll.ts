import { AudioError } from '@whospoke/dsp';
import { WhospokeError, describeError, type ErrorInfo } from '../core/errors.js';
import { modelToStore } from '../identification/model-cache.js';
import type { Method } from '../methods/method.js';
import { fitsOnePerson } from '../store/changes.js';
import { speakerIsFull } from '../store/faults.js';
import { LIMITS, MIN_ENROLLMENT_SECONDS, WANTED_ENROLLMENT_SECONDS } from '../store/limits.js';
import { byCodeUnits } from '../store/names.js';
import { packSpeech } from '../store/speech.js';
import type { Progress, Store } from '../store/store.js';
import type { Recording } from '../store/tables.js';
import { cutPauses } from './cut-pauses.js';
import { flawsOf, type Flaw } from './quality.js';
import { holdsVoice } from './voice-check.js';
import { TRUNCATED, flawWarnings, type Warning } from './warnings.js';

/** Less than a short word is a click or a cough. */
const MIN_CLIP_SECONDS = 0.2;

export interface Enrollment extends Progress {
  /** How many recordings are new. */
  readonly added: number;
  /** The usable clips, in the order given. One that the person already had is not `added`. */
  readonly recordings: readonly {
    readonly id: string;
    readonly label: string | null;
    readonly speechSeconds: number;
    readonly added: boolean;
  }[];
  /** The clips that could not be used, by their place in the list. */
  readonly failures: readonly {
    readonly index: number;
    readonly label: string | null;
    readonly error: ErrorInfo;
  }[];
  readonly warnings: readonly Warning[];
}

/** A clip that has not been read yet. */
export interface Take {
  readonly label: string | null;
  read(): AsyncIterable<Float32Array>;
}

interface Setting {
  readonly store: Store;
  /** Makes the model. */
  readonly method: Method;
  /** Tells voices from other sounds. The same for all methods, so that all store the same. */
  readonly voiceJudge: Method;
  readonly signal?: AbortSignal;
}

interface Heard {
  readonly recording: Recording;
  readonly flaws: readonly Flaw[];
  readonly isTruncated: boolean;
}

/** Adds all usable takes, and the model made from them, in one transaction. */
export async function enrollTakes(
  speaker: string,
  takes: readonly Take[],
  { store, method, voiceJudge, signal }: Setting,
): Promise<Enrollment> {
  const speech = new Map((await store.speech(speaker)).map((kept) => [kept.id, kept]));
  const keptBefore = speech.size;
  const { usable, faults, isTruncated } = await gather(takes, speech, voiceJudge);
  if (usable.length === 0 && faults.length > 0) throw faults[0].error;
  if (usable.length === 0 && isTruncated) throw speakerIsFull(speaker);

  const all = [...speech.values()].sort((a, b) => byCodeUnits(a.id, b.id));
  if (keptBefore === 0) requireEnough(speaker, all);
  const model = speech.size > keptBefore ? modelToStore(method, all) : undefined;
  signal?.throwIfAborted();
  const recordings = usable.map(({ recording }) => recording);
  const { added, ...progress } = await store.add(speaker, recordings, model);

  const isNew = new Set(added);
  const flawed = usable
    .filter(({ recording }) => isNew.has(recording))
    .map(({ recording, flaws }) => ({ label: recording.label, flaws }));
  return {
    ...progress,
    added: added.length,
    recordings: recordings.map((recording) => {
      const { id, label, speechSeconds } = recording;
      return { id, label, speechSeconds, added: isNew.has(recording) };
    }),
    failures: faults.map(({ index, error }) => {
      return { index, label: takes[index].label, error: describeError(error) };
    }),
    warnings: [...flawWarnings(flawed), ...(isTruncated ? [TRUNCATED] : [])],
  };
}

/** Reads takes into `speech`, by id, until the person has no more room. */
async function gather(
  takes: readonly Take[],
  speech: Map<string, Recording>,
  voiceJudge: Method,
): Promise<{ usable: Heard[]; faults: { index: number; error: Error }[]; isTruncated: boolean }> {
  const usable: Heard[] = [];
  const faults: { index: number; error: Error }[] = [];
  let bytes = [...speech.values()].reduce((sum, { pcm }) => sum + pcm.length, 0);
  for (const [index, take] of takes.entries()) {
    try {
      const heard = await hear(take, voiceJudge);
      const { recording } = heard;
      if (!speech.has(recording.id)) {
        bytes += recording.pcm.length;
        if (!fitsOnePerson(speech.size + 1, bytes)) return { usable, faults, isTruncated: true };
        speech.set(recording.id, recording);
      }
      usable.push(heard);
    } catch (error) {
      if (!(error instanceof AudioError || error instanceof WhospokeError)) throw error;
      faults.push({ index, error });
    }
  }
  return { usable, faults, isTruncated: usable.some((heard) => heard.isTruncated) };
}

async function hear({ label, read }: Take, voiceJudge: Method): Promise<Heard> {
  const cut = await cutPauses(read(), LIMITS.speechSecondsPerSpeaker);
  const { samples, speechSeconds, isTruncated } = cut;
  if (speechSeconds < MIN_CLIP_SECONDS || !holdsVoice(cut, voiceJudge)) {
    throw new WhospokeError(
      'too-little-speech',
      `No speech was found in ${label ?? 'the recording'}.`,
    );
  }
  const addedAt = new Date().toISOString();
  const recording = { ...(await packSpeech(samples)), label, speechSeconds, addedAt };
  return { recording, flaws: flawsOf(samples), isTruncated };
}

function requireEnough(speaker: string, recordings: readonly Recording[]): void {
  const seconds = recordings.reduce((sum, { speechSeconds }) => sum + speechSeconds, 0);
  if (seconds >= MIN_ENROLLMENT_SECONDS) return;
  throw new WhospokeError(
    'too-little-speech',
    `"${speaker}" has ${Math.floor(seconds * 10) / 10} s of speech. Enrolment needs ` +
      `${MIN_ENROLLMENT_SECONDS} s, and does best with ${WANTED_ENROLLMENT_SECONDS} s or more.`,
  );
}
