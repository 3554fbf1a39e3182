import type { Turn } from '../core/timeline.js';
import type { Roster } from './frame-method.js';
import { Attendance } from './attendance.js';
import { Chain, type Run } from './chain.js';
import type { Decider } from './decider.js';
import { Jitter } from './jitter.js';
import { LiveVoice } from './live-voice.js';
import type { TrackOptions } from './options.js';
import type { Step } from './steps.js';

/** In jitters, for steps of 1 s. Shorter steps jitter more, by the root of their rate. */
const INERTIA = 0.55;

/**
 * While someone is named, a stranger scores this share of their usual evidence. A guest who
 * resembles them may score above 0, but well below what they do.
 */
const STRANGER_SHARE = 0.35;

/** Longer steps save time, and cost no accuracy while the delay holds several. */
export const liveStepSeconds = (delaySeconds: number): number => Math.min(0.2, delaySeconds / 5);

/** The run that the decisions are in, with its evidence and speech so far. */
interface Current {
  readonly state: number;
  readonly voice: LiveVoice;
  evidence: number;
  seconds: number;
}

/**
 * Decides each step from the speech up to a fixed time after it. A chain over the candidates and a
 * stranger finds the changes; a name must then be earned by the method's calibrated verdict.
 */
export class LiveDecider implements Decider {
  private readonly states: number;
  private readonly inertia: number;
  private readonly chain: Chain;
  private readonly jitter: Jitter;
  private readonly attendance: Attendance;
  private readonly pending: (Step & { readonly scores: Float32Array })[] = [];
  private decided = 0;
  private current?: Current;

  constructor(
    private readonly roster: Roster,
    private readonly settings: Required<TrackOptions>,
    stepSeconds: number,
  ) {
    this.inertia = INERTIA * Math.sqrt(stepSeconds);
    this.states = roster.names.length + (settings.closedSet ? 0 : 1);
    this.chain = new Chain(this.states);
    this.jitter = new Jitter();
    this.attendance = new Attendance(settings.minConfidence);
  }

  get undecidedFrom(): number | undefined {
    return this.pending[0]?.start;
  }

  push(steps: readonly Step[], now: number): Turn[] {
    for (const step of steps) {
      const scores = new Float32Array(this.states).fill(this.strangerRate() * step.seconds);
      scores.set(this.roster.scorer.evidence(step.speech));
      this.jitter.add(step, scores);
      this.chain.push(step, scores, this.inertia * this.jitter.size);
      this.pending.push({ ...step, scores });
    }
    return this.decideBefore(now - this.settings.delaySeconds);
  }

  finish(): Turn[] {
    return this.decideBefore(Infinity);
  }

  /** What the last state, the stranger's, scores per second. */
  private strangerRate(): number {
    const { current } = this;
    if (!current || current.voice.candidate !== current.state) return 0;
    return (STRANGER_SHARE * Math.max(0, current.evidence)) / current.seconds;
  }

  private decideBefore(time: number): Turn[] {
    const decisions: Turn[] = [];
    for (; this.pending.length > 0 && this.pending[0].start < time; this.decided++) {
      this.chain.forget(this.decided);
      const [run] = this.chain.path();
      const candidate = this.settings.closedSet ? run.state : this.judge(run);
      const { start, end } = this.pending.shift()!;
      const speaker = candidate === undefined ? null : this.roster.names[candidate];
      decisions.push({ start, end, speaker });
    }
    return decisions;
  }

  private judge({ state, to }: Run): number | undefined {
    if (this.current?.state !== state) {
      this.current = {
        state,
        voice: new LiveVoice(this.roster.scorer, this.attendance),
        evidence: 0,
        seconds: 0,
      };
    }
    this.current.evidence += this.pending[0].scores[state];
    this.current.seconds += this.pending[0].seconds;
    this.current.voice.hear(this.pending.slice(0, to - this.decided));
    return this.current.voice.candidate;
  }
}
