import { decide } from '../identification/decision.js';
import type { ScoredAudio } from '../identification/candidates.js';
import type { Scores } from '../methods/method.js';
import type { Judged } from './judged.js';
import { measureThresholds, type Thresholds } from './metrics/thresholds.js';

export interface KnownClip {
  /** The true speaker's place among the candidates. */
  readonly speaker: number;
  readonly result: Judged;
}

/**
 * How `identify` fares. A miss is a clip that does not get its speaker's name. A false accept is a
 * clip that gets any name once its speaker is taken off the list, and so is a stranger.
 */
export function measureOpenSet(
  names: readonly string[],
  clips: readonly KnownClip[],
  minConfidence: number,
): Thresholds {
  const confidenceIf = (result: ScoredAudio<Scores>, counts: (name: string) => boolean): number => {
    const { speaker, confidence } = decide({ method: { name: '' }, names }, result, {
      top: 1,
      minConfidence: 0,
    });
    return speaker !== null && counts(speaker) ? confidence : -Infinity;
  };
  const targets = Float32Array.from(clips, ({ speaker, result }) =>
    confidenceIf(result, (name) => name === names[speaker]),
  );
  const nontargets = Float32Array.from(clips, ({ result }) =>
    confidenceIf({ ...result, scores: result.asStranger }, () => true),
  );
  return measureThresholds({ targets, nontargets }, (confidence) => confidence, minConfidence);
}
