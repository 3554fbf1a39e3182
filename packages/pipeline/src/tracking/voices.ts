import { multiply, rowOf, zeros, type Matrix } from '@whospoke/models';
import { decode } from './chain.js';
import { cluster, renumbered } from './cluster.js';
import { addTo, dot, scaleTo, sketchesOf } from './sketch.js';
import type { Step } from './steps.js';

const PIECE_SECONDS = 1.2;
/** About a turn. Too many voices do little harm, as they are named or joined later. */
const SECONDS_PER_VOICE = 4;
const ROUNDS = 2;
/** In standard deviations of a step's score. */
const CHANGE_COST = 6;

/** Consecutive steps of about a second, which one person is assumed to speak. */
interface Pieces {
  /** Per step. */
  readonly pieceOf: number[];
  readonly labels: number[];
  readonly weights: number[];
  /** Each as long as its weight. */
  readonly sketches: Matrix;
}

const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

/** Sums the rows that have the same label. */
export function pooled(rows: Matrix, labels: readonly number[]): Matrix {
  const sums = zeros(Math.max(...labels) + 1, rows.columns);
  labels.forEach((label, row) => addTo(rowOf(sums, label), rowOf(rows, row)));
  return sums;
}

/** Cuts at every pause and change of label, and then evenly. */
function piecesOf(
  steps: readonly Step[],
  sketches: Matrix,
  labels: readonly number[],
  pieceFrames: number,
): Pieces {
  const cuts: number[] = [];
  for (let from = 0, to = 1; from < steps.length; from = to++) {
    while (to < steps.length && !steps[to].afterPause && labels[to] === labels[from]) to++;
    const frames = sum(steps.slice(from, to).map(({ speech }) => speech.rows));
    const count = Math.max(1, Math.round(frames / pieceFrames));
    for (let i = from; i < to; i++)
      cuts.push(from + Math.floor(((i - from) * count) / (to - from)));
  }
  const pieceOf = renumbered(cuts);
  const sums = pooled(sketches, pieceOf);
  const frames = new Array<number>(sums.rows).fill(0);
  const pieceLabels: number[] = [];
  pieceOf.forEach((piece, i) => {
    frames[piece] += steps[i].speech.rows;
    pieceLabels[piece] = labels[i];
  });
  const weights = frames.map(Math.sqrt);
  weights.forEach((weight, piece) => scaleTo(rowOf(sums, piece), weight));
  return { pieceOf, labels: pieceLabels, weights, sketches: sums };
}

/**
 * Steps by voices: how far each step points the way of each voice. A step's own piece is left out
 * of its voice, or every step would stay where it is.
 */
function fits(sketches: Matrix, { pieceOf, labels, sketches: pieces }: Pieces): Matrix {
  const voices = pooled(pieces, labels);
  const others = labels.map((label, piece) => {
    const rest = rowOf(voices, label).slice();
    addTo(rest, rowOf(pieces, piece), -1);
    scaleTo(rest, 1);
    return rest;
  });
  for (let voice = 0; voice < voices.rows; voice++) scaleTo(rowOf(voices, voice), 1);
  const scores = multiply(sketches, voices, { transposeRight: true });
  pieceOf.forEach((piece, step) => {
    rowOf(scores, step)[labels[piece]] = dot(rowOf(sketches, step), others[piece]);
  });
  return scores;
}

/**
 * Labels each step with a voice, from the recording alone. It errs towards too many: each voice is
 * one person, but one person may be several voices.
 */
export function findVoices(
  steps: readonly Step[],
  frameSeconds: number,
  atLeast: number = 1,
): number[] {
  const sketches = sketchesOf(steps.map(({ speech }) => speech));
  const cut = (labels: readonly number[]): Pieces =>
    piecesOf(steps, sketches, labels, PIECE_SECONDS / frameSeconds);
  const seconds = sum(steps.map(({ speech }) => speech.rows)) * frameSeconds;
  const count = Math.max(atLeast, Math.ceil(seconds / SECONDS_PER_VOICE));
  const start = cut(steps.map(() => 0));
  const clusters = cluster(start.sketches, start.weights, { count });
  let labels = start.pieceOf.map((piece) => clusters[piece]);
  for (let round = 0; round < ROUNDS; round++) {
    const scores = fits(sketches, cut(labels));
    const spread = Math.sqrt(dot(scores.data, scores.data) / scores.data.length);
    labels = renumbered(decode(steps, scores, CHANGE_COST * spread));
  }
  return labels;
}
