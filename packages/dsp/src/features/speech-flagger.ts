import { join } from '../join.js';
import type { Matrix, Stage } from '../stage.js';
import { hopSeconds } from './framer.js';
import { melCenters, type MelSettings } from './mel.js';
import { joinRows, rowRange } from './rows.js';
import { SpeechDetector } from './speech-detector.js';

/** Consecutive frames on the audio's own clock, pauses included. */
export interface FlaggedFrames {
  readonly features: Matrix;
  /** Per frame: 1 for speech, 0 for anything else. */
  readonly isSpeech: Uint8Array;
}

/**
 * Flagged frames end to end.
 *
 * @example
 * const { features, isSpeech } = joinFrames([stage.push(samples), stage.finish()]);
 */
export function joinFrames(parts: readonly FlaggedFrames[]): FlaggedFrames {
  const flags = parts.map(({ isSpeech }) => isSpeech);
  return {
    features: joinRows(parts.map(({ features }) => features)),
    isSpeech: join(Uint8Array, flags),
  };
}

/**
 * Mel band powers to the rows that `features` makes of them, each with its speech flag.
 *
 * @example
 * const stage = new SpeechFlagger(settings, new Deltas(settings.bands));
 * const { features, isSpeech } = stage.push(powers);
 */
export class SpeechFlagger implements Stage<Matrix, FlaggedFrames> {
  private readonly detector: SpeechDetector;
  /** Rows and flags come with different delays, so the earlier of the two wait here. */
  private waiting?: FlaggedFrames;

  constructor(
    settings: MelSettings,
    private readonly features: Stage<Matrix, Matrix>,
  ) {
    this.detector = new SpeechDetector(melCenters(settings), hopSeconds(settings));
  }

  push(powers: Matrix): FlaggedFrames {
    return this.pair(this.features.push(powers), this.detector.push(powers));
  }

  finish(): FlaggedFrames {
    return this.pair(this.features.finish(), this.detector.finish());
  }

  private pair(rows: Matrix, flags: Uint8Array): FlaggedFrames {
    const next = { features: rows, isSpeech: flags };
    const { features, isSpeech } = this.waiting ? joinFrames([this.waiting, next]) : next;
    const ready = Math.min(features.rows, isSpeech.length);
    this.waiting = {
      features: joinRows([rowRange(features, ready)]),
      isSpeech: isSpeech.slice(ready),
    };
    return { features: rowRange(features, 0, ready), isSpeech: isSpeech.slice(0, ready) };
  }
}
