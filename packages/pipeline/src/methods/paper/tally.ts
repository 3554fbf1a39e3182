import type { Matrix } from '@whospoke/models';
import type { Scores, Tally } from '../method.js';
import { logRatioOf, type Calibration, type Profile } from './calibration.js';
import { TextureMeter, type Texture } from './texture.js';

/**
 * Takes one person's speech piece by piece. For each piece it gives, per candidate, the
 * log-likelihood against a voice in general.
 */
export type Comparer = (speech: Matrix) => Float64Array;

export interface PaperScores extends Scores {
  /** Of the speech so far. Fitting a calibration needs it. */
  readonly texture: Texture;
}

/** A score is the mean log-likelihood ratio of a frame. */
export class PaperTally implements Tally {
  private frames = 0;
  private readonly totals: Float64Array;
  private readonly meter = new TextureMeter();

  constructor(
    private readonly compare: Comparer,
    private readonly profiles: readonly Profile[],
    private readonly calibration: Calibration,
    private readonly frameSeconds: number,
  ) {
    this.totals = new Float64Array(profiles.length);
  }

  add(speech: Matrix): void {
    const ratios = this.compare(speech);
    for (let i = 0; i < ratios.length; i++) this.totals[i] += ratios[i];
    this.meter.add(speech);
    this.frames += speech.rows;
  }

  scores(): PaperScores {
    const texture = this.meter.texture();
    const clip = { seconds: this.frames * this.frameSeconds, texture };
    const scores = new Float32Array(this.totals).map((total) => total / Math.max(this.frames, 1));
    const logRatios = scores.map((score, i) =>
      logRatioOf(score, clip, this.profiles[i], this.calibration),
    );
    return { scores, logRatios, texture };
  }
}
