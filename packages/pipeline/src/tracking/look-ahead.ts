import { rowOf, zeros, type Matrix } from '@whospoke/models';
import type { Roster } from '../recognition/roster.js';
import { Attendance } from './attendance.js';
import { decode } from './chain.js';
import type { Decider } from './decider.js';
import { inJitters } from './jitter.js';
import { grouped, renumbered } from './labels.js';
import type { TrackOptions } from './options.js';
import { PassageCutter } from './passage-cutter.js';
import { Passage } from './passage.js';
import { speechIn, type Step } from './steps.js';
import type { Turn } from './timeline.js';
import { indexOfLargest } from './vectors.js';

/** In jitters. */
const INERTIA = 0.32;
const FIRST_INERTIA = 0.18;
const FIT_WEIGHT = 1;
const EVIDENCE_WEIGHT = 1;
const ROUNDS = 2;
const INIT = 1;
const REJUDGE = 0;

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
    const { names, scorer } = this.roster;
    const passage = new Passage(steps, this.roster.method);
    const evidence = zeros(steps.length, names.length + (this.settings.closedSet ? 0 : 1));
    steps.forEach(({ speech }, step) => rowOf(evidence, step).set(scorer.evidence(speech)));
    inJitters(steps, evidence);
    let labels =
      INIT && this.settings.closedSet
        ? decode(steps, evidence, FIRST_INERTIA)
        : this.named(steps, passage.voices());
    for (let round = 0; round < ROUNDS; round++) {
      labels = this.redecode(passage, evidence, labels);
      if (REJUDGE && round === 0) labels = this.named(steps, renumbered(labels));
    }
    return steps.map(({ start, end }, step) => ({
      start,
      end,
      speaker: names[labels[step]] ?? null,
    }));
  }

  private named(steps: readonly Step[], voices: readonly number[]): number[] {
    const { names, scorer } = this.roster;
    const verdicts = grouped(steps, voices).map((voice) => {
      const tally = scorer.tally();
      tally.add(speechIn(voice));
      return tally.scores().logRatios;
    });
    if (this.settings.closedSet) return voices.map((voice) => indexOfLargest(verdicts[voice]));
    for (const logRatios of verdicts) this.attendance.recognize(logRatios);
    const labels = verdicts.map(
      (logRatios, voice) => this.attendance.recognize(logRatios) ?? names.length + voice,
    );
    return voices.map((voice) => labels[voice]);
  }

  private redecode(passage: Passage, evidence: Matrix, labels: readonly number[]): number[] {
    const { steps } = passage;
    const { length } = this.roster.names;
    const states = [...new Set(labels)];
    const scores = passage.fits(renumbered(labels));
    steps.forEach((_, step) => {
      const [row, said] = [rowOf(scores, step), rowOf(evidence, step)];
      states.forEach(
        (label, state) =>
          (row[state] = FIT_WEIGHT * row[state] + EVIDENCE_WEIGHT * said[Math.min(label, length)]),
      );
    });
    return decode(steps, scores, INERTIA).map((state) => states[state]);
  }
}
