export type ErrorCode =
  | 'invalid-argument'
  | 'invalid-name'
  | 'invalid-list'
  | 'invalid-export'
  | 'invalid-background'
  | 'limit-exceeded'
  | 'too-little-speech'
  | 'no-speakers'
  | 'speaker-not-found'
  | 'speaker-exists'
  | 'recording-not-found'
  | 'file-not-found'
  | 'store-not-found'
  | 'store-damaged'
  | 'store-full'
  | 'store-unavailable'
  | 'newer-format'
  | 'missing-dependency';

/** A fault in the input or the set-up. The code is stable; the message is one line for a person. */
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
