import type { Tally } from '../methods/method.js';
import type { Roster } from '../recognition/roster.js';
import { Attendance } from './attendance.js';
import { Chain, type Run } from './chain.js';
import type { Decider } from './decider.js';
import { Jitter } from './jitter.js';
import type { TrackOptions } from './options.js';
import { secondsIn, speechIn, type Step } from './steps.js';
import type { Turn } from './timeline.js';

/** In jitters. */
const LIVE_INERTIA = 0.19;
/** A voice is first judged on this much speech, */
const FIRST_REVIEW_SECONDS = 0.4;
/** again whenever its speech has grown by this factor, */
const REVIEW_GROWTH = 1.3;
/** and afresh after this much, in case the chain has missed a change. */
const FRESH_START_SECONDS = 6;
/** A name, once given, stays while it is this probable. */
const KEEP_CONFIDENCE = 0.3;

/** The speech heard since the chain entered a state, and whose it is thought to be. */
interface Voice {
  readonly state: number;
  tally: Tally;
  seconds: number;
  /** The step up to which the tally has heard. */
  heardTo: number;
  readonly unheard: Step[];
  candidate?: number;
}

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
  private voice?: Voice;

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
    const { scorer } = this.roster;
    if (this.voice?.state !== state) {
      this.voice = { state, tally: scorer.tally(), seconds: 0, heardTo: this.decided, unheard: [] };
    }
    const { voice, attendance } = this;
    const from = Math.max(0, voice.heardTo - this.decided);
    voice.unheard.push(...this.pending.slice(from, to - this.decided));
    voice.heardTo = Math.max(voice.heardTo, to);
    const seconds = voice.seconds + secondsIn(voice.unheard);
    if (seconds < Math.max(FIRST_REVIEW_SECONDS, REVIEW_GROWTH * voice.seconds))
      return voice.candidate;
    if (voice.seconds > FRESH_START_SECONDS)
      Object.assign(voice, { tally: scorer.tally(), seconds: 0 });
    voice.seconds += secondsIn(voice.unheard);
    voice.tally.add(speechIn(voice.unheard.splice(0)));
    const { logRatios } = voice.tally.scores();
    const { candidate } = voice;
    if (candidate === undefined || attendance.confidences(logRatios)[candidate] < KEEP_CONFIDENCE) {
      voice.candidate = attendance.recognize(logRatios);
    }
    return voice.candidate;
  }
}
