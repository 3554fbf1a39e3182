import type { Turn } from '../core/timeline.js';
import type { Step } from './steps.js';

/** Gives steps their speakers, in order and once only. */
export interface Decider {
  /** The start of the first step that awaits its decision, if one does. */
  readonly undecidedFrom: number | undefined;
  /** Takes the steps found by the time that `now` seconds of audio have arrived. */
  push(steps: readonly Step[], now: number): Turn[];
  finish(): Turn[];
}
