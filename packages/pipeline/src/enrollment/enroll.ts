import { WhospokeError, describeError, type ErrorInfo } from '../core/errors.js';
import { modelToStore, storedStatistics } from '../identification/model-cache.js';
import type { Method } from '../methods/method.js';
import { enrollmentStatistics } from '../methods/speech.js';
import { speakerIsFull } from '../store/faults.js';
import { MIN_ENROLLMENT_SECONDS, WANTED_ENROLLMENT_SECONDS } from '../store/limits.js';
import { byCodeUnits } from '../store/names.js';
import { unpackSpeech } from '../store/speech.js';
import type { EnrollmentProgress, Store } from '../store/store.js';
import type { Recording } from '../store/tables.js';
import { gather, type Fault, type Take } from './takes.js';
import { TRUNCATED, flawWarnings, type Warning } from './warnings.js';

export interface Enrollment extends EnrollmentProgress {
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

interface Context {
  readonly store: Store;
  /** Makes the model. */
  readonly method: Method;
  /** Tells voices from other sounds. The same for all methods, so that all store the same. */
  readonly voiceJudge: Method;
  readonly signal?: AbortSignal;
}

/** Adds all usable takes, and the model made from them, in one transaction. */
export async function enrollTakes(
  speaker: string,
  takes: readonly Take[],
  { store, method, voiceJudge, signal }: Context,
): Promise<Enrollment> {
  const speech = new Map((await store.speech(speaker)).map((kept) => [kept.id, kept]));
  const kept = [...speech.values()];
  const keptBefore = kept.length;
  const { usable, faults, isTruncated } = await gather(takes, speech, voiceJudge);
  if (usable.length === 0 && faults.length > 0) throw faults[0].error;
  if (usable.length === 0 && isTruncated) throw speakerIsFull(speaker);

  const all = [...speech.values()].sort((a, b) => byCodeUnits(a.id, b.id));
  if (keptBefore === 0) requireEnough(speaker, all, faults);
  const fresh = all.filter((recording) => !kept.includes(recording));
  const model =
    fresh.length > 0 && !method.backEnd.isJoint
      ? modelToStore(method, all, [
          ...(await storedStatistics(store, method, kept)),
          ...(await enrollmentStatistics(method, fresh.map(unpackSpeech))),
        ])
      : undefined;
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
    failures: faults.map((fault) => ({ ...fault, error: describeError(fault.error) })),
    warnings: [...flawWarnings(flawed), ...(isTruncated ? [TRUNCATED] : [])],
  };
}

/** A take that could not be used may be why there is too little, so the first one is named. */
function requireEnough(
  speaker: string,
  recordings: readonly Recording[],
  [fault]: readonly Fault[],
): void {
  const seconds = recordings.reduce((sum, { speechSeconds }) => sum + speechSeconds, 0);
  if (seconds >= MIN_ENROLLMENT_SECONDS) return;
  const shortfall =
    `"${speaker}" has ${Math.floor(seconds * 10) / 10} s of speech. Enrolment needs ` +
    `${MIN_ENROLLMENT_SECONDS} s, and does best with ${WANTED_ENROLLMENT_SECONDS} s or more.`;
  if (!fault) throw new WhospokeError('too-little-speech', shortfall);
  const { index, label, error } = fault;
  const cause = `${label ?? `Clip ${index + 1}`} was left out: ${error.message}`;
  throw new WhospokeError(error.code, `${shortfall} ${cause}`);
}
