import type { ErrorInfo, Identification } from '@whospoke/pipeline';
import { percent, terminalText } from '@whospoke/pipeline/formats';
import type { Job, Outcome } from '@whospoke/pipeline/node';
import { secondsText } from './terminal.js';

/** What `identify` and `verify` say of one file. */
export type FileResult = { readonly file: string } & (
  Identification | { readonly status: 'error'; readonly speaker: null; readonly error: ErrorInfo }
);

export function fileResult(
  file: string,
  outcome: Outcome<Extract<Job, { kind: 'identify' | 'verify' }>>,
): FileResult {
  return outcome.ok
    ? { file, ...outcome.value }
    : { file, status: 'error', speaker: null, error: outcome.error };
}

/** A probability is never shown as certain. */
export const confidenceText = (confidence: number): string =>
  confidence > 0.999 ? 'over 99.9%' : confidence < 0.001 ? 'under 0.1%' : percent(confidence);

export function verdictText(result: Identification): string {
  const best = terminalText(result.scores[0]?.speaker ?? '');
  switch (result.status) {
    case 'recognized':
      return `${best} (confidence ${confidenceText(result.confidence)})`;
    case 'unknown':
      return `unknown (the chance of ${best} is ${confidenceText(result.confidence)})`;
    case 'too-short':
      return `too short (${secondsText(result.speechSeconds)} of speech)`;
    case 'no-speech':
      return 'no speech';
  }
}
