import { selectRows, type Matrix } from '@whospoke/models';
import { JUDGED_EVERY, type VoiceDetector } from './voice-gate.js';

/** A mean ratio between what other sounds get through the gate with, about 0, and speech's 1 to 3. */
const EVEN_RATIO = 0.8;
const STEEPNESS = 3;

/** The gate lets the start of any sound through. This judges what got through, and adds up. */
export function voiceTotal(detector: VoiceDetector, speech: Matrix): number {
  const length = Math.ceil(speech.rows / JUDGED_EVERY);
  const metered = Array.from({ length }, (_, i) => i * JUDGED_EVERY);
  const ratios = detector.ratios(selectRows(speech, metered));
  return (ratios.reduce((sum, ratio) => sum + ratio, 0) * speech.rows) / length;
}

/** The log of the probability that so many frames with this total are a voice at all. */
export function logVoiceProbability(total: number, frames: number): number {
  return -Math.log1p(Math.exp(STEEPNESS * (EVEN_RATIO - total / frames)));
}
