import { checkRange } from '../core/checks.js';
import { WhospokeError } from '../core/errors.js';
import { groupBy } from '../core/group-by.js';
import { groupBySpeaker, type CorpusEntry } from '../corpus/entry.js';
import type { HcGmmModel } from '../methods/hc-gmm/index.js';
import type { MethodName } from '../methods/index.js';
import type { ClipSource, Voice } from './bench.js';
import { Experiment } from './experiment.js';
import { nothingLeft, type Failure } from './failure.js';
import { judgedAsClaims } from './judged.js';
import { EVALUATION_LIMITS } from './limits.js';
import {
  measureAccuracy,
  measureIdentification,
  type Accuracy,
  type IdentificationFigures,
} from './metrics/identification.js';
import type { Thresholds } from './metrics/thresholds.js';
import { measureOpenSet, type KnownClip } from './open-set.js';
import type { RecognitionOptions } from './options.js';
import { measureVerification, type Verification } from './verification.js';

export interface CorpusOptions extends RecognitionOptions {
  /** The most test clips per speaker. */
  readonly clips?: number;
  /** Uses only this many speakers, the first in the corpus. */
  readonly maxSpeakers?: number;
  /** Tests on the audio straight after the enrolled, even where there are other recordings. */
  readonly sameRecording?: boolean;
}

export interface CorpusFigures {
  readonly method: MethodName;
  readonly identification: IdentificationFigures;
  readonly bySource: readonly (Accuracy & { readonly source: ClipSource })[];
  readonly openSet: Thresholds;
  readonly verification: Verification;
  /** For `hc-gmm`: the size that it chose for each speaker. */
  readonly clusters?: readonly number[];
}

export interface CorpusEvaluation {
  readonly kind: 'corpus';
  readonly speakers: readonly string[];
  readonly enrollSeconds: number;
  readonly clipSeconds: number;
  readonly clips: number;
  readonly methods: readonly CorpusFigures[];
  readonly failures: readonly Failure[];
}

const SOURCES: readonly ClipSource[] = ['other-recording', 'other-file', 'same-recording'];

/** Splits each speaker's audio into enrolment and test clips, and measures every method on them. */
export async function evaluateCorpus(
  entries: readonly CorpusEntry[],
  options: CorpusOptions = {},
): Promise<CorpusEvaluation> {
  const { enrollSeconds = 30, clipSeconds = 3, clips: clipsEach = 20 } = options;
  const experiment = new Experiment(options, {
    enrollSeconds,
    clipSeconds,
    clips: Math.floor(clipsEach),
  });
  const voices = voicesOf(entries, options);
  checkSize(voices.length, clipsEach);

  const enrolled = await experiment.enroll(voices);
  if (enrolled.length < 2) {
    throw nothingLeft('Fewer than two speakers could be enrolled.', experiment.failures);
  }
  const tested = await experiment.run(
    'test',
    enrolled.map(({ heldOut }, speaker) => ({ heldOut, speaker })),
  );
  const clips = tested.flatMap((own, speaker) => own.map((clip) => ({ ...clip, speaker })));
  if (clips.length === 0) {
    throw nothingLeft('No speech is left to test on after enrolment.', experiment.failures);
  }

  const speakers = enrolled.map(({ name }) => name);
  const methods = experiment.methods.map((method, m) => {
    const own = clips.map(({ results, ...clip }) => ({ ...clip, result: results[m] }));
    const clusters = method === 'hc-gmm' && {
      clusters: enrolled.map(({ models }) => (models[m] as HcGmmModel).clusters),
    };
    return { method, ...figuresOf(speakers, own, experiment.minConfidence), ...clusters };
  });
  const { failures } = experiment;
  return {
    kind: 'corpus',
    speakers,
    enrollSeconds,
    clipSeconds,
    clips: clips.length,
    methods,
    failures,
  };
}

function voicesOf(
  entries: readonly CorpusEntry[],
  { maxSpeakers, sameRecording }: CorpusOptions,
): Voice[] {
  checkRange('The number of speakers', maxSpeakers, 2);
  return [...groupBySpeaker(entries)].slice(0, maxSpeakers).map(([name, own]) => {
    const sittings = [...groupBy(own, ({ recording, file }) => recording ?? file).values()];
    return { name, sittings: sameRecording ? [sittings.flat()] : sittings };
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
  clips: readonly (KnownClip & { source: ClipSource })[],
  minConfidence: number,
): Omit<CorpusFigures, 'method'> {
  const ranked = clips.map(({ speaker, source, result }) => ({
    speaker,
    source,
    scores: result.scores?.scores,
  }));
  const comparisons = clips.map(({ speaker, result }) => ({
    result: judgedAsClaims(result, speaker),
    candidates: speakers.length,
    isTarget: (candidate: number) => candidate === speaker,
  }));
  return {
    identification: measureIdentification(speakers, ranked),
    bySource: SOURCES.flatMap((source) => {
      const own = ranked.filter((clip) => clip.source === source);
      return own.length > 0 ? [{ source, ...measureAccuracy(own) }] : [];
    }),
    openSet: measureOpenSet(speakers, clips, minConfidence),
    verification: measureVerification(comparisons, minConfidence),
  };
}
