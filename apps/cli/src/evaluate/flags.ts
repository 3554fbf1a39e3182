import type { Regions } from '@whospoke/pipeline/evaluate';
import type { MethodFlags, ReadFlags } from '../options.js';

export const REPORT_FORMATS = ['text', 'json', 'html'] as const;

export interface EvaluateFlags extends Omit<MethodFlags, 'method'>, ReadFlags {
  readonly method?: readonly string[];
  readonly minConfidence?: number;
  readonly enrollSeconds?: number;
  readonly clipSeconds?: number;
  readonly clips?: number;
  readonly maxSpeakers?: number;
  readonly sameRecording?: boolean;
  readonly trials?: string;
  readonly scores?: string;
  readonly system?: readonly string[];
  readonly audio?: string;
  readonly knownCount?: boolean;
  readonly uem?: string;
  readonly collar?: number;
  readonly regions?: Regions;
  readonly format?: (typeof REPORT_FORMATS)[number];
  readonly textEncoding?: string;
  readonly json?: boolean;
  readonly output?: string;
  readonly jobs?: number;
}
