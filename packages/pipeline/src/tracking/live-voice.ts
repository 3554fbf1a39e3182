import type { Scorer, Tally } from './frame-method.js';
import type { Attendance } from './attendance.js';
import { secondsIn, joinedSpeech, type Step } from './steps.js';

/** A voice is first judged on this much speech, */
const FIRST_REVIEW_SECONDS = 0.4;
/** again whenever its speech has grown by this factor, */
const REVIEW_GROWTH = 1.3;
/** and afresh after this much, in case a change of speaker was missed. */
const FRESH_START_SECONDS = 6;
/** A name, once given, stays while it is this probable. */
const KEEP_CONFIDENCE = 0.3;

/** Someone who is speaking now. They are unknown until the calibrated verdict names them. */
export class LiveVoice {
  /** Their place in the roster. */
  candidate?: number;
  private tally: Tally;
  private talliedSeconds = 0;
  private waiting: Step[] = [];
  private heardUntil = -Infinity;

  constructor(
    private readonly scorer: Scorer,
    private readonly attendance: Attendance,
  ) {
    this.tally = scorer.tally();
  }

  /** Steps that it has heard before are ignored. */
  hear(steps: readonly Step[]): void {
    this.waiting.push(...steps.filter(({ end }) => end > this.heardUntil));
    this.heardUntil = this.waiting.at(-1)?.end ?? this.heardUntil;
    const due = Math.max(FIRST_REVIEW_SECONDS, REVIEW_GROWTH * this.talliedSeconds);
    if (this.talliedSeconds + secondsIn(this.waiting) >= due) this.review();
  }

  private review(): void {
    if (this.talliedSeconds > FRESH_START_SECONDS) {
      this.tally = this.scorer.tally();
      this.talliedSeconds = 0;
    }
    this.tally.add(joinedSpeech(this.waiting));
    this.talliedSeconds += secondsIn(this.waiting);
    this.waiting = [];
    const { logRatios } = this.tally.scores();
    const { attendance, candidate } = this;
    const isKept =
      candidate !== undefined && attendance.confidences(logRatios)[candidate] >= KEEP_CONFIDENCE;
    if (!isKept) this.candidate = attendance.recognize(logRatios);
  }
}
