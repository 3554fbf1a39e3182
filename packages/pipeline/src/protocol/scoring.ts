// An evaluation's jobs. They enrol and score as a recognizer does, but keep no speech.
import { WORKING_RATE, type AudioSource } from '@whospoke/dsp';
import { fromBytes } from '../core/cbor.js';
import { inStoredOrder, type PreparedEnrollment } from '../enrollment/prepare.js';
import { scoreAudio, type ScoredAudio } from '../identification/candidates.js';
import { MIN_SPEECH_SECONDS } from '../identification/decision.js';
import type { Scorer, Scores } from '../methods/method.js';
import type { Recognizer } from '../recognizer/recognizer.js';
import { SessionReader } from './sessions.js';
import type { ClipSource, Control, Failure, HeldOut, Protocol, Session } from './sessions.js';

type AnyRecognizer = Recognizer<AudioSource | string>;

export interface SpeakerSessions {
  readonly name: string;
  readonly sessions: readonly Session[];
}

export interface EnrolledSpeaker {
  readonly name: string;
  readonly heldOut: HeldOut;
  /** The model or, where that depends on everyone's speech, the recordings' statistics. */
  readonly model: unknown;
}

/** Everyone's models, and the part that they have in common. */
export interface EnrollmentSet {
  readonly models: readonly unknown[];
  readonly shared: unknown;
}

/** A test's scores as plain data. */
export interface ScoredTest extends ScoredAudio<Scores> {
  /** Against everyone but the test's own speaker. */
  readonly asStranger?: Scores;
}

/** What a job found, if anything, and what it had to leave out. */
export interface Findings<Found> {
  readonly found?: Found;
  readonly failures: readonly Failure[];
}

export interface EnrollmentInput extends SpeakerSessions {
  readonly protocol: Protocol;
}

interface TestInput {
  readonly protocol: Protocol;
  /** An `EnrollmentSet`, in memory that threads share. It is the same for all of a batch. */
  readonly enrollmentSet: Uint8Array;
}

export interface ClipsInput extends TestInput {
  readonly heldOut: HeldOut;
  /** The speaker's place in the enrolment set. */
  readonly speaker: number;
}

export interface TrialsInput extends TestInput {
  readonly session: Session;
  /** The places in the enrolment set of those whom the test is claimed to be. */
  readonly claimed: readonly number[];
}

/** It asks for less speech than a store does, so that short enrolments can be measured. */
export async function enrollSpeaker(
  recognizer: AnyRecognizer,
  { name, sessions, protocol }: EnrollmentInput,
  control: Control,
): Promise<Findings<EnrolledSpeaker>> {
  const reader = new SessionReader(protocol, control);
  const { failures } = reader;
  const { takes, heldOut } = await reader.enrollment(sessions);
  const { clips, model } = await prepared(recognizer, takes, control.signal);
  // A take that repeats another has no statistics of its own.
  const recordings = clips.filter((clip) => clip.statistics !== undefined);
  const seconds = recordings.reduce((sum, { recording }) => sum + recording.speechSeconds, 0);
  if (seconds >= MIN_SPEECH_SECONDS) {
    const { backEnd } = await recognizer.method();
    const statistics = inStoredOrder(
      recordings.map(({ recording: { id }, statistics }) => ({ id, statistics })),
    );
    const modelOf = (): unknown =>
      model ? fromBytes(model.data) : backEnd.enroll(statistics, undefined);
    return { found: { name, heldOut, model: backEnd.isJoint ? statistics : modelOf() }, failures };
  }
  // When a speaker's only file is bad, that says it all.
  if (failures.length === 0 || sessions.flat().length > 1) {
    const message = `${seconds.toFixed(1)} s of speech is too little to enrol.`;
    failures.push({ subject: name, error: { code: 'too-little-speech', message } });
  }
  return { failures };
}

/** The labels are trusted. The name is never stored, so a corpus may use any. */
function prepared(
  recognizer: AnyRecognizer,
  takes: readonly Float32Array[],
  signal?: AbortSignal,
): Promise<PreparedEnrollment> {
  const clips = takes.map((samples) => ({ samples, sampleRate: WORKING_RATE }));
  return recognizer.prepareEnrollment('Anyone', clips, { force: true, signal });
}

/** Scores a speaker's held-out clips in a store of everyone, and in one of everyone else. */
export async function scoreClips(
  recognizer: AnyRecognizer,
  { heldOut, speaker, protocol, enrollmentSet }: ClipsInput,
  control: Control,
): Promise<Findings<(ScoredTest & { source: ClipSource })[]>> {
  const reader = new SessionReader(protocol, control);
  const method = await recognizer.method();
  const set = unpacked(recognizer, enrollmentSet);
  const scorer = (set.scorer ??= method.backEnd.scorer(set.models, set.shared));
  const everyone = [...set.models.keys()];
  const others = everyone.filter((place) => place !== speaker);
  const found = [];
  for await (const { samples, source } of reader.clips(heldOut)) {
    const { speechSeconds, scores } = await scoreAudio([samples], { method, scorer });
    const compared = scores && {
      scores: scores.among(everyone),
      asStranger: scores.among(others),
    };
    found.push({ source, speechSeconds, ...compared });
  }
  return { found, failures: reader.failures };
}

/** Scores each claim as if in a store of its own, since a trial must not learn from other trials. */
export async function scoreTrials(
  recognizer: AnyRecognizer,
  { session, claimed, protocol, enrollmentSet }: TrialsInput,
  control: Control,
): Promise<Findings<ScoredTest>> {
  const reader = new SessionReader(protocol, control);
  const { failures } = reader;
  const samples = await reader.opening(session, protocol.clipSeconds);
  if (failures.length > 0) return { failures };
  const method = await recognizer.method();
  const { models, shared } = unpacked(recognizer, enrollmentSet);
  const scorer = method.backEnd.scorer(
    claimed.map((place) => models[place]),
    shared,
  );
  const { speechSeconds, scores: all } = await scoreAudio([samples], { method, scorer });
  const alone = all && claimed.map((_claim, place) => all.among([place]));
  const scores = alone && {
    scores: Float32Array.from(alone, ({ scores }) => scores[0]),
    llrs: Float32Array.from(alone, ({ llrs }) => llrs[0]),
  };
  return { found: { speechSeconds, scores }, failures };
}

type UnpackedSet = EnrollmentSet & { scorer?: Scorer };

/** A recognizer lasts for one batch on one thread. */
const enrollmentSets = new WeakMap<AnyRecognizer, UnpackedSet>();

function unpacked(recognizer: AnyRecognizer, bytes: Uint8Array): UnpackedSet {
  const set = enrollmentSets.get(recognizer) ?? (fromBytes(bytes.slice()) as EnrollmentSet);
  enrollmentSets.set(recognizer, set);
  return set;
}
