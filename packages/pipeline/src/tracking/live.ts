import { confidences } from '../recognition/decision.js';
import type { Tally } from '../methods/method.js';
import type { Roster } from '../recognition/roster.js';
import { Chain, type Run } from './chain.js';
import type { TrackOptions } from './options.js';
import type { Step } from './steps.js';
import type { Turn } from './timeline.js';

const CHANGE_COST = 20;

/** Decides each step from the speech up to a fixed time after it. */
export class LiveDecider {
  private readonly chain: Chain;
  private readonly pending: Step[] = [];
  private decided = 0;
  private voice?: { state: number; tally: Tally; until: number; speaker: string | null };

  constructor(
    private readonly roster: Roster,
    private readonly settings: Required<TrackOptions>,
  ) {
    this.chain = new Chain(roster.names.length + (settings.closedSet ? 0 : 1));
  }

  push(step: Step): void {
    const scores = new Float32Array(this.roster.names.length + 1);
    scores.set(this.roster.scorer.evidence(step.speech));
    this.chain.push(step, scores, CHANGE_COST);
    this.pending.push(step);
  }

  /** Decides the steps that begin before this time. */
  decide(time: number): Turn[] {
    const decisions: Turn[] = [];
    while (this.pending.length > 0 && this.pending[0].start < time) {
      this.chain.forget(this.decided);
      decisions.push({ ...this.pending[0], speaker: this.speakerOf(this.chain.path()[0]) });
      this.pending.shift();
      this.decided++;
    }
    return decisions;
  }

  private speakerOf({ state, to }: Run): string | null {
    const { names, scorer } = this.roster;
    if (this.settings.closedSet || state === names.length) return names[state] ?? null;
    if (this.voice?.state !== state) {
      this.voice = { state, tally: scorer.tally(), until: this.decided, speaker: null };
    }
    const { voice } = this;
    const fresh = this.pending
      .slice(Math.max(0, voice.until - this.decided), to - this.decided)
      .filter(({ speech }) => speech.rows > 0);
    voice.until = Math.max(voice.until, to);
    if (fresh.length > 0 && voice.speaker === null) {
      for (const { speech } of fresh) voice.tally.add(speech);
      const confidence = confidences(voice.tally.scores().logRatios)[state];
      if (confidence >= this.settings.minConfidence) voice.speaker = names[state];
    }
    return voice.speaker;
  }
}
