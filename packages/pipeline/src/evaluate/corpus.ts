import { checkRange } from '../core/checks.js';
import { WhospokeError } from '../core/errors.js';
import { groupBy } from '../core/group-by.js';
import { groupBySpeaker, type CorpusEntry } from '../corpus/entry.js';
import type { HcGmmModel } from '../methods/hc-gmm/index.js';
import type { SpeakerSessions } from '../protocol/scoring.js';
import type { ClipSource, Failure } from '../protocol/sessions.js';
import { asClaims, measureOpenSet, measureVerification } from './decisions.js';
import type { KnownTest, Verification } from './decisions.js';
import { EVALUATION_LIMITS, nothingLeft } from './evaluation.js';
import type { Provenance, RecognitionOptions } from './evaluation.js';
import { Experiment } from './experiment.js';
import {
  measureAccuracy,
  measureIdentification,
  type Accuracy,
  type IdentificationFigures,
} from './metrics/identification.js';
import type { Thresholds } from './metrics/thresholds.js';

export interface CorpusOptions extends RecognitionOptions {
  /** The most test clips per speaker. */
  readonly clips?: number;
  /** Uses only this many speakers, the first in the corpus. */
  readonly maxSpeakers?: number;
  /** Tests on the audio straight after the enrolled, even where there are other recordings. */
  readonly sameRecording?: boolean;
}

export interface CorpusFigures {
  readonly method: string;
  readonly identification: IdentificationFigures;
  readonly bySource: readonly (Accuracy & { readonly source: ClipSource })[];
  readonly openSet: Thresholds;
  readonly verification: Verification;
  /** For `hc-gmm`: the size that it chose for each speaker. */
  readonly clusters?: readonly number[];
}

export interface CorpusEvaluation extends Provenance {
  readonly kind: 'corpus';
  readonly speakers: readonly string[];
  readonly enrollSeconds: number;
  readonly clipSeconds: number;
  readonly clips: number;
  readonly methods: readonly CorpusFigures[];
  readonly failures: readonly Failure[];
}

const SOURCES: readonly ClipSource[] = ['other-recording', 'other-file', 'same-recording'];

/**
 * Splits each speaker's audio into enrolment and test clips, and measures every method on them.
 *
 * @example
 * const { methods } = await evaluateCorpus(await readCorpus('voices'), { methods: ['ubm', 'gmm'] });
 */
export async function evaluateCorpus(
  entries: readonly CorpusEntry[],
  options: CorpusOptions = {},
): Promise<CorpusEvaluation> {
  const { enrollSeconds = 30, clipSeconds = 3, clips: clipsEach = 20 } = options;
  const everyone = speakersOf(entries, options);
  checkSize(everyone.length, clipsEach);
  const protocol = { enrollSeconds, clipSeconds, clips: Math.floor(clipsEach) };
  const experiment = await Experiment.open(options, protocol);

  const enrolled = await experiment.enroll(everyone);
  if (enrolled.length < 2) {
    throw nothingLeft('Fewer than two speakers could be enrolled.', experiment.failures);
  }
  const scored = await experiment.test((common) =>
    enrolled.map(({ heldOut }, speaker) => ({
      kind: 'scoreClips' as const,
      heldOut,
      speaker,
      ...common,
    })),
  );
  const tests = scored.map((bySpeaker) =>
    bySpeaker.flatMap((own = [], speaker) => own.map((test) => ({ ...test, speaker }))),
  );
  const { failures, provenance, minConfidence, enrollmentSets } = experiment;
  const clips = tests[0].length;
  if (clips === 0) throw nothingLeft('No speech is left to test on after enrolment.', failures);

  const speakers = enrolled.map(({ name }) => name);
  const methods = experiment.methods.map((method, m) => {
    const clusters = method === 'hc-gmm' && {
      clusters: enrollmentSets[m].models.map((model) => (model as HcGmmModel).clusters),
    };
    return { method, ...figuresOf(speakers, tests[m], minConfidence), ...clusters };
  });
  const sizes = { speakers, enrollSeconds, clipSeconds, clips };
  return { kind: 'corpus', ...provenance, ...sizes, methods, failures };
}

function speakersOf(
  entries: readonly CorpusEntry[],
  { maxSpeakers, sameRecording }: CorpusOptions,
): SpeakerSessions[] {
  checkRange('The number of speakers', maxSpeakers, 2);
  return [...groupBySpeaker(entries)].slice(0, maxSpeakers).map(([name, own]) => {
    const sessions = [...groupBy(own, ({ recording, file }) => recording ?? file).values()];
    return { name, sessions: sameRecording ? [sessions.flat()] : sessions };
  });
}

function checkSize(speakers: number, clipsEach: number): void {
  checkRange('The number of clips per speaker', clipsEach, 1);
  checkRange('The number of speakers in a corpus', speakers, 2);
  if (speakers ** 2 * clipsEach <= EVALUATION_LIMITS.comparisons) return;
  throw new WhospokeError(
    'limit-exceeded',
    `${speakers} speakers with ${clipsEach} clips each make over ${EVALUATION_LIMITS.comparisons / 1e6} million comparisons. Use fewer speakers or clips.`,
  );
}

function figuresOf(
  speakers: readonly string[],
  clips: readonly (KnownTest & { source: ClipSource })[],
  minConfidence: number,
): Omit<CorpusFigures, 'method'> {
  const ranked = clips.map((clip) => ({ ...clip, scores: clip.scores?.scores }));
  const trials = clips.map((clip) => ({
    result: asClaims(clip),
    candidates: speakers.length,
    isTarget: (candidate: number) => candidate === clip.speaker,
  }));
  return {
    identification: measureIdentification(speakers, ranked),
    bySource: SOURCES.flatMap((source) => {
      const own = ranked.filter((clip) => clip.source === source);
      return own.length > 0 ? [{ source, ...measureAccuracy(own) }] : [];
    }),
    openSet: measureOpenSet(speakers, clips, minConfidence),
    verification: measureVerification(trials, minConfidence),
  };
}
