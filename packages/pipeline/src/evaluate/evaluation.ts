// What the three kinds of evaluation have in common.
import type { ReadOptions } from '@whospoke/dsp';
import { version } from '../../package.json';
import { checkRange } from '../core/checks.js';
import { WhospokeError } from '../core/errors.js';
import type { TextOptions } from '../corpus/text.js';
import type { MethodName } from '../methods/index.js';
import { openRecognizer, type RecognizerConfig } from '../node/open.js';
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
    Pick<ReadOptions, 'channel' | 'allowDamaged' | 'signal' | 'onProgress'>,
    Omit<RecognizerConfig, 'db' | 'create' | 'method'> {
  /** The methods to compare, on the same audio. By default, the default method alone. */
  readonly methods?: readonly MethodName[];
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
  readonly models: { readonly segmentation?: string; readonly embedding?: string };
}

export const WITHOUT_MODELS: Provenance = { version, models: {} };

export type MethodConfig = RecognizerConfig & { readonly method: MethodName };

/** A configuration for each method's batches, settled once for the whole evaluation. */
export async function configureMethods(
  options: RunOptions,
): Promise<{ configs: MethodConfig[]; provenance: Provenance }> {
  const { methods, settings, threads } = options;
  checkRange('The number of methods', methods?.length, 1);
  const configs = [];
  for (const method of new Set(methods ?? [undefined])) {
    const { name } = await (await openRecognizer({ method, settings })).method();
    configs.push({ method: name as MethodName, settings, threads });
  }
  return { configs, provenance: WITHOUT_MODELS };
}

export function failureText({ subject, error: { message } }: Failure): string {
  return message.includes(subject) ? message : `${subject}: ${message}`;
}

/** The error for a run with nothing to measure, naming the first cause. */
export function nothingLeft(problem: string, [first]: readonly Failure[]): WhospokeError {
  return new WhospokeError('invalid-list', first ? `${problem} ${failureText(first)}` : problem);
}
