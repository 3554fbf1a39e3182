import { joinRows, rowRange, type Matrix } from '@whospoke/dsp';
import { speechOf } from '../methods/frames.js';
import type { Frames, Method } from '../methods/method.js';

const STEP_SECONDS = 0.1;

/** The frames that get one decision. */
export interface Step {
  /** The index of its first frame. */
  readonly first: number;
  readonly isSpeech: Uint8Array;
  /** The features of the frames that are speech. */
  readonly speech: Matrix;
}

/** A step and its voice. Null is an unknown voice, and means nothing on a step without speech. */
export interface Decision {
  readonly step: Pick<Step, 'first' | 'isSpeech'>;
  readonly speaker: string | null;
}

export function framesPerStep(method: Method): number {
  return method.framesPerDecision ?? Math.round(STEP_SECONDS / method.frameSeconds);
}

/** Regroups frames, however they arrive, into steps of one length. */
export class StepCutter {
  private first = 0;
  private parts: Matrix[] = [];
  private flags: number[] = [];

  constructor(private readonly length: number) {}

  push({ features, isSpeech }: Frames): Step[] {
    const steps: Step[] = [];
    for (let from = 0; from < isSpeech.length;) {
      const to = Math.min(isSpeech.length, from + this.length - this.flags.length);
      const flags = isSpeech.subarray(from, to);
      this.parts.push(speechOf({ features: rowRange(features, from, to), isSpeech: flags }));
      this.flags.push(...flags);
      if (this.flags.length === this.length) steps.push(this.cut());
      from = to;
    }
    return steps;
  }

  /** The last, shorter step, if there is one. */
  finish(): Step[] {
    return this.flags.length > 0 ? [this.cut()] : [];
  }

  private cut(): Step {
    const { first, flags, parts } = this;
    this.first += flags.length;
    this.parts = [];
    this.flags = [];
    const speech = parts.length === 1 ? parts[0] : joinRows(parts);
    return { first, isSpeech: Uint8Array.from(flags), speech };
  }
}
