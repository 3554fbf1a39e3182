import { MelSpectrogram, runStage } from '@whospoke/dsp';
import { stackRows, sliceRows, type Matrix } from '@whospoke/models';
import { speechOf, bandFeatures, FRAME_SECONDS, SPECTRUM } from '@whospoke/pipeline/training';
import { readSpeakers } from '../training/speakers.js';

/** One person's recordings as band powers, longest first. */
export type Speaker = readonly Matrix[];

/** A few talkative people must not outweigh the rest, nor fill the memory. */
const MOST_SECONDS_PER_SPEAKER = 240;
const PIECE_SECONDS = 3;

export const framesIn = (seconds: number): number => Math.round(seconds / FRAME_SECONDS);

export function powersOf(samples: Float32Array): Matrix {
  return runStage(new MelSpectrogram(SPECTRUM), samples);
}

/** In order of name. */
export async function readPowers(corpus: string): Promise<Speaker[]> {
  const speakers: Speaker[] = [];
  for (const { read } of await readSpeakers(corpus)) {
    const recordings: Matrix[] = [];
    let room = framesIn(MOST_SECONDS_PER_SPEAKER);
    for (const samples of await read(MOST_SECONDS_PER_SPEAKER + 1)) {
      if (room <= 0) break;
      recordings.push(sliceRows(powersOf(samples), 0, room));
      room -= recordings[recordings.length - 1].rows;
    }
    speakers.push(recordings.sort((a, b) => b.rows - a.rows));
  }
  return speakers;
}

/** Cuts band powers into equal stretches about as long as a typical clip. */
export function piecesOf(powers: Matrix): Matrix[] {
  const count = Math.max(1, Math.round(powers.rows / framesIn(PIECE_SECONDS)));
  const edge = (piece: number): number => Math.round((piece * powers.rows) / count);
  return Array.from({ length: count }, (_, piece) =>
    sliceRows(powers, edge(piece), edge(piece + 1)),
  );
}

/** The features of the frames that stand clear of the noise. */
export function speechOfPowers(powers: Matrix): Matrix {
  const features = bandFeatures();
  return stackRows([features.push(powers), features.finish()].map(speechOf));
}
