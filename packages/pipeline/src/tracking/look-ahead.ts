import type { Scores } from '../methods/method.js';
import type { Roster } from '../recognition/roster.js';
import { Attendance } from './attendance.js';
import type { Decider } from './decider.js';
import { grouped } from './labels.js';
import type { TrackOptions } from './options.js';
import { PassageCutter } from './passage-cutter.js';
import { Passage } from './passage.js';
import { speechIn, type Step } from './steps.js';
import type { Turn } from './timeline.js';
import { indexOfLargest } from './vectors.js';

/** Higher than for finding voices, as models pooled by name are worth trusting for longer. */
const INERTIA = 0.32;

/**
 * Decides minutes at a time. It finds the voices, names each from all of its speech, and then
 * places the changes anew by how each person sounds in this recording.
 */
export class LookAheadDecider implements Decider {
  private readonly cutter = new PassageCutter();
  private readonly attendance: Attendance;

  constructor(
    private readonly roster: Roster,
    private readonly settings: Required<TrackOptions>,
  ) {
    this.attendance = new Attendance(settings.minConfidence);
  }

  get undecidedFrom(): number | undefined {
    return this.cutter.heldFrom;
  }

  push(steps: readonly Step[]): Turn[] {
    return this.cutter.push(steps).flatMap((passage) => this.decide(passage));
  }

  finish(): Turn[] {
    return this.cutter.finish().flatMap((passage) => this.decide(passage));
  }

  private decide(steps: readonly Step[]): Turn[] {
    const { names, method } = this.roster;
    const passage = new Passage(steps, method);
    const voiceOf = passage.voices();
    const voices = grouped(steps, voiceOf);
    const verdicts = this.settings.closedSet
      ? voices.map((voice) => indexOfLargest(this.compare(voice).scores))
      : this.recognize(voices);
    // Strangers stay apart, under numbers past the roster's: an average of several would fit none.
    const labels = voiceOf.map((voice) => verdicts[voice] ?? names.length + voice);
    return passage.refined(labels, INERTIA).map((label, index) => {
      const { start, end } = steps[index];
      return { start, end, speaker: names[label] ?? null };
    });
  }

  /** Each voice's place in the roster. It goes twice, so that early voices too profit from later ones. */
  private recognize(voices: readonly Step[][]): (number | undefined)[] {
    const ratios = voices.map((voice) => this.compare(voice).logRatios);
    for (const logRatios of ratios) this.attendance.recognize(logRatios);
    return ratios.map((logRatios) => this.attendance.recognize(logRatios));
  }

  private compare(voice: readonly Step[]): Scores {
    const tally = this.roster.scorer.tally();
    tally.add(speechIn(voice));
    return tally.scores();
  }
}
