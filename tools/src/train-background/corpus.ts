import { MelSpectrogram, loadAudio, runStage } from '@whospoke/dsp';
import { audioFile } from '@whospoke/dsp/node';
import { stackRows, sliceRows, type Matrix } from '@whospoke/models';
import { groupBySpeaker, readCorpus } from '@whospoke/pipeline/corpus';
import { speechOf, bandFeatures, FRAME_SECONDS, SPECTRUM } from '@whospoke/pipeline/training';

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
export async function readSpeakers(corpus: string): Promise<Speaker[]> {
  const speakers: Speaker[] = [];
  for (const entries of groupBySpeaker(await readCorpus(corpus)).values()) {
    const recordings: Matrix[] = [];
    let room = framesIn(MOST_SECONDS_PER_SPEAKER);
    for (const { file, start, end } of entries) {
      if (room <= 0) break;
      const samples = await loadAudio(audioFile(file), { start, end });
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
