import { type FlaggedFrames, WORKING_RATE } from '@whospoke/dsp';
import type { Method } from '../methods/method.js';
import type { CutSpeech } from './cut-pauses.js';

const PIECE = 2 * WORKING_RATE;
const MOST_PIECES = 4;
/** Of the sound that stands clear of the noise. Low, so that speech amid music still passes. */
const LEAST_VOICE_SHARE = 0.25;
/** The judge takes any sound for a voice at first, for about this long. */
const GRACE_SECONDS = 1;

/**
 * Whether what passed for speech has a voice in it, and is not just music or noise. `judge` hears
 * only a few pieces from across the recording, and no more of them than it needs.
 */
export function holdsVoice({ samples, speechSeconds }: CutSpeech, judge: Method): boolean {
  const pieces = Math.min(MOST_PIECES, Math.ceil(samples.length / PIECE));
  const stride = Math.max(PIECE, Math.floor(samples.length / pieces));
  const heardShare = Math.min(1, (pieces * PIECE) / samples.length);
  const heardSeconds = heardShare * speechSeconds;
  const wantedSeconds =
    LEAST_VOICE_SHARE * heardSeconds + Math.min(GRACE_SECONDS, heardSeconds / 2);
  let wantedFrames = wantedSeconds / judge.frontEnd.frameSeconds;
  const isEnough = ({ isSpeech }: FlaggedFrames): boolean =>
    (wantedFrames -= isSpeech.reduce((count, flag) => count + flag, 0)) <= 0;

  const listener = judge.frontEnd.open();
  for (let start = 0; start < pieces * stride; start += stride) {
    if (isEnough(listener.push(samples.subarray(start, start + PIECE)))) return true;
  }
  return isEnough(listener.finish());
}
