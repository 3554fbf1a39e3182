import { rowOf, zeros } from '@whospoke/models';
import type { Turn } from '../core/timeline.js';
import type { Roster } from './frame-method.js';
import { Attendance } from './attendance.js';
import { decode } from './chain.js';
import type { Decider } from './decider.js';
import { inJitters } from './jitter.js';
import { grouped } from './labels.js';
import type { TrackOptions } from './options.js';
import { PassageCutter } from './passage-cutter.js';
import { FIRST_INERTIA, Passage } from './passage.js';
import { joinedSpeech, type Step } from './steps.js';

/** Higher than for a first guess, as models pooled by name are worth trusting for longer. */
const INERTIA = 0.32;

/**
 * Decides minutes at a time. It makes a first guess at who speaks when, and then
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
    const labels = this.settings.closedSet ? this.byEvidence(passage) : this.byVoices(passage);
    return steps.map(({ start, end }, step) => ({
      start,
      end,
      speaker: names[labels[step]] ?? null,
    }));
  }

  /** With no strangers to fear, the candidates' own models are the best guide to the changes. */
  private byEvidence(passage: Passage): number[] {
    const { steps } = passage;
    const { names, scorer } = this.roster;
    const evidence = zeros(steps.length, names.length);
    steps.forEach(({ speech }, step) => rowOf(evidence, step).set(scorer.evidence(speech)));
    const first = decode(steps, inJitters(steps, evidence), FIRST_INERTIA);
    return passage.refined(first, INERTIA, evidence);
  }

  /** Finds the voices first, so that each is judged on all of its speech. */
  private byVoices(passage: Passage): number[] {
    const { names, scorer } = this.roster;
    const voiceOf = passage.voices();
    const ratios = grouped(passage.steps, voiceOf).map((voice) => {
      const tally = scorer.tally();
      tally.add(joinedSpeech(voice));
      return tally.scores().logRatios;
    });
    // Twice over, so that early voices too profit from who turns out to be present.
    for (const logRatios of ratios) this.attendance.recognize(logRatios);
    const verdicts = ratios.map((logRatios) => this.attendance.recognize(logRatios));
    // Strangers stay apart, under numbers past the roster's: an average of several would fit none.
    const first = voiceOf.map((voice) => verdicts[voice] ?? names.length + voice);
    return passage.refined(first, INERTIA);
  }
}
