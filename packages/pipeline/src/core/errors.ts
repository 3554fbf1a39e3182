import { AudioError, type AudioErrorCode } from '@whospoke/dsp';

export type ErrorCode =
  | AudioErrorCode
  | 'invalid-name'
  | 'invalid-list'
  | 'invalid-transcript'
  | 'invalid-export'
  | 'invalid-background'
  | 'invalid-model'
  | 'models-unavailable'
  | 'too-little-speech'
  | 'different-voice'
  | 'several-voices'
  | 'voice-already-enrolled'
  | 'no-speakers'
  | 'speaker-not-found'
  | 'speaker-exists'
  | 'recording-not-found'
  | 'conversation-not-found'
  | 'voice-not-found'
  | 'stale-version'
  | 'store-not-found'
  | 'store-damaged'
  | 'store-full'
  | 'store-read-only'
  | 'store-unavailable'
  | 'newer-format'
  | 'aborted'
  | 'job-failed'
  | 'internal';

/**
 * A fault in the input or the set-up. The code is stable; the message is one line for a person.
 *
 * @example
 * const isMissing = error instanceof WhospokeError && error.code === 'speaker-not-found';
 */
export class WhospokeError extends Error {
  override readonly name = 'WhospokeError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** An error as plain data, fit for JSON and for other threads. */
export interface ErrorInfo {
  readonly code: ErrorCode;
  readonly message: string;
}

/**
 * The code and message of anything thrown. What whospoke did not foresee is `internal`.
 *
 * @example
 * await recognizer.identify(clip).catch((error) => console.error(describeError(error).code));
 */
export function describeError(error: unknown): ErrorInfo {
  if (error instanceof WhospokeError || error instanceof AudioError) {
    return { code: error.code, message: error.message };
  }
  if (!(error instanceof Error)) return { code: 'internal', message: String(error) };
  const { name, message } = error;
  if (name === 'AbortError') return { code: 'aborted', message };
  const isMissing = 'code' in error && error.code === 'ENOENT';
  return { code: isMissing ? 'file-not-found' : 'internal', message };
}

/** Turns a description, from another thread or machine, back into something to throw. */
export function errorFrom({ code, message }: ErrorInfo): Error {
  return code === 'internal' ? new Error(message) : new WhospokeError(code, message);
}
