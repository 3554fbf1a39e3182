import { addTo, dot, multiply, normalize, scale, rowOf, type Matrix } from '@whospoke/models';
import type { Method } from './frame-method.js';
import { decode } from './chain.js';
import { cluster, ward } from './cluster.js';
import { inJitters } from './jitter.js';
import { grouped, pooled, renumbered } from './labels.js';
import { sketchesOf } from './sketch.js';
import { secondsIn, type Step } from './steps.js';

const PIECE_SECONDS = 1.2;
/** Times the root of the seconds of speech: a voice has 2 s in a short clip, and 5 s in minutes. */
const VOICES_FACTOR = 2;
const ROUNDS = 2;
/** In jitters, for a first guess at the changes. */
export const FIRST_INERTIA = 0.18;

/** Runs of about a second, each taken to be one person's. */
interface Pieces {
  /** Per step. */
  readonly pieceOf: number[];
  /** Per piece, as are the rest. */
  readonly labels: number[];
  readonly durations: number[];
  /** Each one's squared length is its duration. */
  readonly sketches: Matrix;
}

/** Minutes of speech, whose voices are told apart by how they differ within this recording. */
export class Passage {
  private readonly sketches: Matrix;

  constructor(
    readonly steps: readonly Step[],
    method: Method,
  ) {
    this.sketches = sketchesOf(steps.map(({ speech }) => method.cepstra?.(speech) ?? speech));
  }

  /** A voice for each step. They err towards too many: one person may be several voices. */
  voices(atLeast: number = 1): number[] {
    const { steps } = this;
    const count = Math.max(atLeast, Math.ceil(VOICES_FACTOR * Math.sqrt(secondsIn(steps))));
    const { pieceOf, sketches, durations } = this.pieces(steps.map(() => 0));
    for (let piece = 0; piece < sketches.rows; piece++) normalize(rowOf(sketches, piece));
    const clusters = cluster(
      multiply(sketches, sketches, { transposeRight: true }),
      durations,
      ward,
      { atMost: count },
    );
    const voices = pieceOf.map((piece) => clusters[piece]);
    return renumbered(this.refined(voices, FIRST_INERTIA));
  }

  /**
   * Moves each step to the label whose steps it sounds like, as far as the chain allows. Any
   * `evidence`, steps by labels and in jitters, counts as much as the sound.
   */
  refined(first: readonly number[], inertia: number, evidence?: Matrix): number[] {
    let labels = [...first];
    for (let round = 0; round < ROUNDS; round++) {
      const states = [...new Set(labels)];
      const scores = this.fits(renumbered(labels));
      for (let step = 0; evidence && step < scores.rows; step++) {
        const [row, said] = [rowOf(scores, step), rowOf(evidence, step)];
        states.forEach((label, state) => (row[state] += said[label]));
      }
      labels = decode(this.steps, scores, inertia).map((state) => states[state]);
    }
    return labels;
  }

  /**
   * Steps by voices, in jitters: how much each step sounds like the steps labelled with each voice.
   * A step's own piece is left out of its voice, or every step would stay where it is.
   */
  private fits(voices: readonly number[]): Matrix {
    const { pieceOf, labels, sketches } = this.pieces(voices);
    const models = pooled(sketches, labels);
    const leftOut = labels.map((voice, piece) => {
      const rest = rowOf(models, voice).slice();
      addTo(rest, rowOf(sketches, piece), -1);
      normalize(rest);
      return rest;
    });
    for (let voice = 0; voice < models.rows; voice++) normalize(rowOf(models, voice));
    const fits = multiply(this.sketches, models, { transposeRight: true });
    pieceOf.forEach((piece, step) => {
      rowOf(fits, step)[voices[step]] = dot(rowOf(this.sketches, step), leftOut[piece]);
    });
    return inJitters(this.steps, fits);
  }

  /** Cuts at every pause and change of voice, and then evenly. */
  private pieces(voices: readonly number[]): Pieces {
    const { steps } = this;
    const cuts: number[] = [];
    for (let from = 0, to = 1; from < steps.length; from = to++) {
      while (to < steps.length && !steps[to].afterPause && voices[to] === voices[from]) to++;
      const seconds = secondsIn(steps.slice(from, to));
      const perStep = Math.min(1, Math.round(seconds / PIECE_SECONDS) / (to - from));
      for (let step = from; step < to; step++) {
        cuts.push(from + Math.floor((step - from) * perStep));
      }
    }
    const pieceOf = renumbered(cuts);
    const durations = grouped(steps, pieceOf).map(secondsIn);
    const sketches = pooled(this.sketches, pieceOf);
    durations.forEach((seconds, piece) =>
      scale(normalize(rowOf(sketches, piece)), Math.sqrt(seconds)),
    );
    return {
      pieceOf,
      labels: grouped(voices, pieceOf).map(([voice]) => voice),
      durations,
      sketches,
    };
  }
}
