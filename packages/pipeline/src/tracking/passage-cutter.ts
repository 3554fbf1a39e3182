import { secondsIn, type Step } from './steps.js';

/** The speech that is studied at once. It bounds the memory, and the cost of clustering. */
const PASSAGE_SECONDS = 120;

/** Groups steps into passages of minutes. Only a short recording has a short one. */
export class PassageCutter {
  private readonly steps: Step[] = [];
  private seconds = 0;

  /** The start of the first step that is not yet in a passage. */
  get heldFrom(): number | undefined {
    return this.steps[0]?.start;
  }

  push(steps: readonly Step[]): Step[][] {
    const passages: Step[][] = [];
    for (const step of steps) {
      this.steps.push(step);
      this.seconds += step.seconds;
      if (this.seconds > 1.5 * PASSAGE_SECONDS) passages.push(this.cut());
    }
    return passages;
  }

  finish(): Step[][] {
    return this.steps.length > 0 ? [this.steps.splice(0)] : [];
  }

  /** At the longest pause that leaves half a passage or more on each side. */
  private cut(): Step[] {
    const { steps } = this;
    const pauseBefore = (index: number): number => steps[index].start - steps[index - 1].end;
    let best = Math.floor((2 * steps.length) / 3);
    for (let index = best; index > steps.length / 2; index--) {
      if (pauseBefore(index) > pauseBefore(best)) best = index;
    }
    const passage = steps.splice(0, best);
    this.seconds = secondsIn(steps);
    return passage;
  }
}
