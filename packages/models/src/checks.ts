import { checkColumns, columnMoments, type Matrix, type Moments } from './matrix.js';

export function checkCount(name: string, value: number): void {
  if (!Number.isInteger(value) || value < 1) {
    throw new RangeError(`${name} must be a whole number from 1, not ${value}.`);
  }
}

export function checkPositive(name: string, value: number): void {
  if (!(value > 0 && value < Infinity)) {
    throw new RangeError(`${name} must be above 0, not ${value}.`);
  }
}

/** The moments of frames that are fit to train on. Any others are refused. */
export function checkedMoments(frames: Matrix): Moments {
  checkCount('The number of frames', frames.rows);
  checkCount('The number of columns', frames.columns);
  checkColumns(frames, frames.columns);
  const moments = columnMoments(frames);
  const faulty = moments.mean.findIndex((mean) => !Number.isFinite(mean));
  if (faulty >= 0) throw new RangeError(`Column ${faulty} holds a value that is not finite.`);
  return moments;
}
