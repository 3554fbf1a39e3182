import { AudioError } from './errors.js';

/** Past any of these, reading fails with the code `limit-exceeded`. */
export const AUDIO_LIMITS = {
  /** The default of `maxSeconds` for a file. A stream, which may be live, has none. */
  seconds: 24 * 3600,
  channels: 64,
  minSampleRate: 1000,
  maxSampleRate: 768_000,
  /** Over all channels, for `loadAudio` and `decodeAudio`, which hold the whole result. */
  loadedSamples: 2 ** 28,
  /** With `allowDamaged`. Each costs a search for the next frame. */
  damagedPlaces: 1000,
  /** In the edit list of an MP4 track. Each starts a decoder. */
  edits: 10_000,
  /** One header, index or packet. */
  elementBytes: 64 * 2 ** 20,
  /** A stream whose index comes last, which must be held until the index arrives. */
  bufferedBytes: 512 * 2 ** 20,
} as const;

export function limitExceeded(message: string): AudioError {
  return new AudioError('limit-exceeded', message);
}

export function checkSampleRate(sampleRate: number): void {
  const { minSampleRate: min, maxSampleRate: max } = AUDIO_LIMITS;
  if (!(Number.isInteger(sampleRate) && sampleRate >= min && sampleRate <= max)) {
    throw limitExceeded(
      `The sample rate is ${sampleRate} Hz; it must be a whole number from ${min} to ${max}.`,
    );
  }
}

export function checkChannels(channels: number): void {
  if (!(Number.isInteger(channels) && channels >= 1 && channels <= AUDIO_LIMITS.channels)) {
    throw limitExceeded(
      `The audio has ${channels} channels; it must have from 1 to ${AUDIO_LIMITS.channels}.`,
    );
  }
}
