// What the three kinds of evaluation have in common.
import type { ReadOptions } from '@whospoke/dsp';
import { version } from '../../package.json';
import { checkRange } from '../core/checks.js';
import { WhospokeError } from '../core/errors.js';
import type { TextOptions } from '../corpus/text.js';
import { METHOD_NAMES } from '../methods/index.js';
import type { BackEnd } from '../methods/method.js';
import { pinConfig, type Pinned } from '../node/config.js';
import type { NetworkIds } from '../node/jobs.js';
import { openRecognizer, type RecognizerConfig } from '../node/open.js';
import { networkIds } from '../node/runner.js';
import type { Failure } from '../protocol/sessions.js';

/** Evaluations past these are refused before any audio is read. */
export const EVALUATION_LIMITS = {
  /** Test clips times speakers. Every pair's score is kept, to be sorted. */
  comparisons: 50_000_000,
  /** Different enrolment sides in a trial list. Every thread holds all their models. */
  models: 10_000,
  clipSeconds: 600,
  speakersPerRecording: 1000,
} as const;

export interface RunOptions
  extends
    TextOptions,
    Pick<ReadOptions, 'channel' | 'allowDamaged' | 'signal' | 'onProgress' | 'onSkippedTrack'>,
    Omit<RecognizerConfig, 'db' | 'create' | 'method' | 'networkThreads' | 'onRebuild'> {
  /** The methods to compare, on the same audio: by default the default one, or all that can run. */
  readonly methods?: readonly string[] | 'all';
  /** As for `runBatch`. The figures do not depend on it. */
  readonly threads?: number;
}

export interface RecognitionOptions extends RunOptions {
  /** Audio per enrolment, pauses included. */
  readonly enrollSeconds?: number;
  /** Audio per test, pauses included. */
  readonly clipSeconds?: number;
}

/** What it takes to repeat an evaluation. */
export interface Provenance {
  /** Of `@whospoke/pipeline`. */
  readonly version: string;
  /** The SHA-256 of each network that was used. */
  readonly models: NetworkIds;
}

export const WITHOUT_MODELS: Provenance = { version, models: {} };

export type MethodConfig = Pinned<RecognizerConfig>;

/** A configuration for each method's batches, settled once for the whole evaluation. */
export async function configureMethods(
  options: RunOptions,
  timelines: boolean,
): Promise<{ configs: MethodConfig[]; provenance: Provenance }> {
  const { settings, models, provider, embedders, threads, onDownload, onWarning } = options;
  const isAll = options.methods === 'all';
  const named = isAll ? [...METHOD_NAMES, ...Object.keys(embedders ?? {})] : options.methods;
  checkRange('The number of methods', named?.length, 1);
  const method = isAll ? undefined : named?.[0];
  const common = await pinConfig(
    { method, settings, models, provider, embedders, threads, onDownload, onWarning },
    { methods: named, timelines },
  );
  const configs: MethodConfig[] = [];
  for (const method of new Set(named ?? [common.method])) {
    if (method === 'neural' && isAll && !common.models.embedding) continue;
    // A method that cannot run should stop the evaluation before the others have had their turn.
    const config = await pinConfig({ ...common, method });
    await backEndOf(config);
    configs.push(config);
  }
  return { configs, provenance: { version, models: networkIds(common.models) } };
}

export async function backEndOf(config: MethodConfig): Promise<BackEnd> {
  const recognizer = await openRecognizer(config);
  return (await recognizer.method().finally(() => recognizer.close())).backEnd;
}

export function failureText({ subject, error: { message } }: Failure): string {
  return message.includes(subject) ? message : `${subject}: ${message}`;
}

/** The error for a run with nothing to measure, naming the first cause. */
export function nothingLeft(problem: string, [first]: readonly Failure[]): WhospokeError {
  return new WhospokeError('invalid-list', first ? `${problem} ${failureText(first)}` : problem);
}
