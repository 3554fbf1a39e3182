import { checkRange } from '../core/checks.js';
import { DEFAULT_MIN_CONFIDENCE } from '../identification/decision.js';

export const DEFAULT_DELAY_SECONDS = 1;
export const MIN_DELAY_SECONDS = 0.3;
export const MAX_DELAY_SECONDS = 30;

export interface TrackOptions {
  /** Nobody but the candidates speaks, so no turn is unknown. */
  readonly closedSet?: boolean;
  /** Makes each decision final after `delaySeconds`. Otherwise the tracker reads minutes ahead. */
  readonly live?: boolean;
  /** How much audio may follow a moment before its speaker is decided. It implies `live`. */
  readonly delaySeconds?: number;
  /** A voice is unknown until a name is this probable. */
  readonly minConfidence?: number;
}

/** Fills in the defaults, and refuses a delay out of range. */
export function trackSettings(options: TrackOptions): Required<TrackOptions> {
  const {
    closedSet = false,
    live = options.delaySeconds !== undefined,
    delaySeconds = DEFAULT_DELAY_SECONDS,
    minConfidence = DEFAULT_MIN_CONFIDENCE,
  } = options;
  checkRange('The delay in seconds', delaySeconds, MIN_DELAY_SECONDS, MAX_DELAY_SECONDS);
  return { closedSet, live, delaySeconds, minConfidence };
}
