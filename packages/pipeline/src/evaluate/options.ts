import type { ReadOptions } from '@whospoke/dsp';
import type { TextOptions } from '../corpus/text.js';
import type { MethodName, MethodSettings } from '../methods/index.js';

export type Reading = Pick<ReadOptions, 'channel' | 'allowDamaged'>;

export interface RunOptions extends Reading {
  /** One per core by default. The figures do not depend on it. */
  readonly threads?: number;
  /** From 0 to 1. */
  onProgress?(fraction: number): void;
}

export interface RecognitionOptions extends RunOptions, TextOptions {
  /** The methods to compare, on the same audio. By default, the default method alone. */
  readonly methods?: readonly MethodName[];
  readonly settings?: MethodSettings;
  /** The threshold to report on, beside the suggested one. */
  readonly minConfidence?: number;
  /** Audio per enrolment, pauses included. */
  readonly enrollSeconds?: number;
  /** Audio per test, pauses included. */
  readonly clipSeconds?: number;
}
