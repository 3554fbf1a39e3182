import { type FlaggedFrames, type Stage } from '@whospoke/dsp';
import { sliceRows, stackRows, type Matrix } from '@whospoke/models';
import type { Span } from '../core/timeline.js';
import { speechOf } from '../methods/speech.js';
import type { Method } from './frame-method.js';

const STEP_SECONDS = 0.1;
/** A gap this long may well be a change of speaker. */
const PAUSE_SECONDS = 0.25;
const CHANGE_CHANCE_IN_PAUSE = 0.25;
const TYPICAL_TURN_SECONDS = 4;

/** The speech that gets one decision, from its first speech frame to its last. */
export interface Step extends Span {
  readonly speech: Matrix;
  /** Of speech, so at most from start to end. */
  readonly seconds: number;
  readonly afterPause: boolean;
  /** The prior probability that a new speaker begins with it. */
  readonly changeChance: number;
}

export const secondsIn = (steps: readonly Step[]): number =>
  steps.reduce((sum, { seconds }) => sum + seconds, 0);

/** The speech of one or more steps, joined. */
export const joinedSpeech = (steps: readonly Step[]): Matrix =>
  stackRows(steps.map(({ speech }) => speech));

/** Samples to steps, on a fixed grid of frames. A stretch without speech has no step. */
export class StepCutter implements Stage<Float32Array, Step[]> {
  private readonly listener: Stage<Float32Array, FlaggedFrames>;
  private readonly frameSeconds: number;
  private readonly framesPerStep: number;
  private framesCut = 0;
  private lastEnd = -Infinity;
  private parts: Matrix[] = [];
  private flags: number[] = [];

  constructor(method: Method, stepSeconds: number = STEP_SECONDS) {
    this.listener = method.listen();
    this.frameSeconds = method.frameSeconds;
    this.framesPerStep = method.framesPerDecision ?? Math.round(stepSeconds / method.frameSeconds);
  }

  get stepSeconds(): number {
    return this.framesPerStep * this.frameSeconds;
  }

  /** The time up to which all steps have been returned. */
  get time(): number {
    return this.framesCut * this.frameSeconds;
  }

  push(samples: Float32Array): Step[] {
    return this.regroup(this.listener.push(samples));
  }

  finish(): Step[] {
    return [...this.regroup(this.listener.finish()), ...this.cut()];
  }

  private regroup({ features, isSpeech }: FlaggedFrames): Step[] {
    const steps: Step[] = [];
    for (let from = 0; from < isSpeech.length;) {
      const to = Math.min(isSpeech.length, from + this.framesPerStep - this.flags.length);
      const flags = isSpeech.subarray(from, to);
      this.parts.push(speechOf({ features: sliceRows(features, from, to), isSpeech: flags }));
      for (const flag of flags) this.flags.push(flag);
      if (this.flags.length === this.framesPerStep) steps.push(...this.cut());
      from = to;
    }
    return steps;
  }

  private cut(): Step[] {
    const { framesCut, frameSeconds, flags, parts } = this;
    this.framesCut += flags.length;
    this.flags = [];
    this.parts = [];
    if (!flags.includes(1)) return [];
    const start = (framesCut + flags.indexOf(1)) * frameSeconds;
    const end = (framesCut + flags.lastIndexOf(1) + 1) * frameSeconds;
    const afterPause = start - this.lastEnd > PAUSE_SECONDS;
    this.lastEnd = end;
    const changeChance = afterPause
      ? CHANGE_CHANCE_IN_PAUSE
      : this.stepSeconds / TYPICAL_TURN_SECONDS;
    const speech = parts.length > 1 ? stackRows(parts) : parts[0];
    return [{ start, end, speech, seconds: speech.rows * frameSeconds, afterPause, changeChance }];
  }
}
