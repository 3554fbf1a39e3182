import { stackRows, type Matrix } from '@whospoke/models';
import type { Bandwidth } from './bands.js';
import type { Sample, Statistics, Voiceprinter } from './voiceprint.js';

/** Frames that may wait: more than most clips have, and little memory. */
const MOST_WAITING = 2000;

/**
 * Sums up speech at one bandwidth in bounded memory. The work is put off, because only the end of
 * a clip tells which bandwidth is wanted, and the other then costs nothing.
 */
class Hearing {
  private waiting: Matrix[] = [];
  private waitingFrames = 0;
  private statistics?: Statistics;

  /** The function is called only when there is work to do. */
  constructor(private readonly printer: () => Voiceprinter) {}

  add(speech: Matrix): void {
    this.waiting.push(speech);
    this.waitingFrames += speech.rows;
    if (this.waitingFrames > MOST_WAITING) this.catchUp();
  }

  /** Of everything so far, unless there was no speech. */
  sample(): Sample | undefined {
    this.catchUp();
    return this.statistics && this.printer().sample(this.statistics);
  }

  private catchUp(): void {
    if (this.waitingFrames > 0) {
      this.statistics = this.printer().statistics(stackRows(this.waiting), this.statistics);
    }
    this.waiting = [];
    this.waitingFrames = 0;
  }
}

/** An empty hearing at each bandwidth. */
export function startHearings(
  printer: (bandwidth: Bandwidth) => Voiceprinter,
): Record<Bandwidth, Hearing> {
  return { wide: new Hearing(() => printer('wide')), narrow: new Hearing(() => printer('narrow')) };
}
