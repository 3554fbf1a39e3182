import type { Roster } from '../recognition/roster.js';
import { Attendance } from './attendance.js';
import { Chain, type Run } from './chain.js';
import type { Decider } from './decider.js';
import { Jitter } from './jitter.js';
import { LiveVoice } from './live-voice.js';
import type { TrackOptions } from './options.js';
import type { Step } from './steps.js';
import type { Turn } from './timeline.js';

/** In jitters. */
const LIVE_INERTIA = 0.17;

/**
 * Decides each step from the speech up to a fixed time after it. A chain over the candidates and a
 * stranger finds the changes; a name must then be earned by the method's calibrated verdict.
 */
export class LiveDecider implements Decider {
  private readonly states: number;
  private readonly chain: Chain;
  private readonly jitter: Jitter;
  private readonly attendance: Attendance;
  private readonly pending: Step[] = [];
  private decided = 0;
  private current?: { readonly state: number; readonly voice: LiveVoice };

  constructor(
    private readonly roster: Roster,
    private readonly settings: Required<TrackOptions>,
  ) {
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
      const scores = new Float32Array(this.states); // The stranger's stays 0.
      scores.set(this.roster.scorer.evidence(step.speech));
      this.jitter.add(step, scores);
      this.chain.push(step, scores, LIVE_INERTIA * this.jitter.size);
      this.pending.push(step);
    }
    return this.decideBefore(now - this.settings.delaySeconds);
  }

  finish(): Turn[] {
    return this.decideBefore(Infinity);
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
      this.current = { state, voice: new LiveVoice(this.roster.scorer, this.attendance) };
    }
    this.current.voice.hear(this.pending.slice(0, to - this.decided));
    return this.current.voice.candidate;
  }
}
