export type AudioErrorCode =
  | 'not-audio'
  | 'unsupported-codec'
  | 'damaged-audio'
  | 'limit-exceeded'
  | 'invalid-argument'
  | 'file-not-found'
  | 'file-unreadable'
  | 'missing-dependency';

/**
 * Audio that cannot be read. The code is stable; the message is one line for a person.
 *
 * @example
 * await loadAudio(bytes).catch((error) => {
 *   if (error instanceof AudioError && error.code === 'not-audio') return undefined;
 *   throw error;
 * });
 */
export class AudioError extends Error {
  override readonly name = 'AudioError';

  constructor(
    readonly code: AudioErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export const CONVERT_COMMAND = 'ffmpeg -i INPUT -vn output.wav';

export function damaged(detail: string, cause?: unknown): AudioError {
  return new AudioError('damaged-audio', `The audio is damaged or cut off: ${detail}.`, { cause });
}

/** The name may come from the file, so only a little plain text of it is shown. */
export function unsupported(name: string, command = CONVERT_COMMAND): AudioError {
  const shown = name.slice(0, 60).replace(/[^ -~]/g, '?');
  return new AudioError(
    'unsupported-codec',
    `${shown} audio is not supported. Convert it first: ${command}`,
  );
}

export function noAudioTrack(): AudioError {
  return new AudioError('not-audio', 'The file has no audio track.');
}
