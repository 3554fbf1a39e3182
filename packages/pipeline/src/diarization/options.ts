import { WORKING_RATE, type ReadOptions } from '@whospoke/dsp';
import { checkRange, checkWhole } from '../core/checks.js';
import { WhospokeError } from '../core/errors.js';

export const DEFAULT_DELAY_SECONDS = 1;
export const MIN_DELAY_SECONDS = 0.3;
export const MAX_DELAY_SECONDS = 30;
/** The most voices that are told apart in one recording. */
export const MAX_VOICES = 200;

/** What is known about who speaks, and how soon an answer is wanted. */
export interface TrackOptions {
  /** Nobody but the candidates speaks, so no turn is unknown. */
  readonly closedSet?: boolean;
  /** Makes each decision final after `delaySeconds`. Otherwise they wait for the audio's end. */
  readonly live?: boolean;
  /** How much audio may follow a moment before its voice is decided. It implies `live`. */
  readonly delaySeconds?: number;
  /** A voice is unknown until a name is this probable. */
  readonly minConfidence?: number;
  /** Calls a voice without a name `speaker-1`, `speaker-2` and so on, as `diarize` does. */
  readonly labelStrangers?: boolean;
  /** How many people speak, where that is known. */
  readonly count?: number;
  /** At least this many people speak. It has no effect live. */
  readonly minSpeakers?: number;
  /** At most this many people speak. */
  readonly maxSpeakers?: number;
}

/** On the number of voices. */
export interface Bounds {
  readonly min: number;
  readonly max: number;
}

export interface Settings extends Bounds {
  readonly closedSet: boolean;
  readonly live: boolean;
  readonly delaySeconds: number;
  readonly minConfidence: number;
  readonly labelStrangers: boolean;
  /** The place of the first sample on the recording's clock. */
  readonly offset: number;
  readonly signal?: AbortSignal;
  readonly onSamples?: (samples: Float32Array) => void;
}

export function boundsOf({ count, minSpeakers, maxSpeakers }: TrackOptions): Bounds {
  checkWhole('The number of speakers', count, 1, MAX_VOICES);
  checkWhole('The least number of speakers', minSpeakers, 1, MAX_VOICES);
  checkWhole('The greatest number of speakers', maxSpeakers, minSpeakers ?? 1, MAX_VOICES);
  if (count !== undefined && (minSpeakers ?? maxSpeakers) !== undefined) {
    const message = 'Give the number of speakers, or bounds on it, but not both.';
    throw new WhospokeError('invalid-argument', message);
  }
  return { min: count ?? minSpeakers ?? 1, max: count ?? maxSpeakers ?? MAX_VOICES };
}

/** Fills in the defaults, and refuses what is out of range. */
export function settingsOf(
  options: TrackOptions &
    Pick<ReadOptions, 'start' | 'signal'> &
    Pick<Settings, 'minConfidence' | 'onSamples'>,
): Settings {
  const {
    closedSet = false,
    live = options.delaySeconds !== undefined,
    delaySeconds = DEFAULT_DELAY_SECONDS,
    minConfidence,
    labelStrangers = false,
    start = 0,
    signal,
    onSamples,
  } = options;
  checkRange('The delay in seconds', delaySeconds, MIN_DELAY_SECONDS, MAX_DELAY_SECONDS);
  const offset = Math.round(start * WORKING_RATE);
  return {
    ...boundsOf(options),
    closedSet,
    live,
    delaySeconds,
    minConfidence,
    labelStrangers,
    offset,
    signal,
    onSamples,
  };
}
