import { WORKING_RATE, loadAudio } from '@whospoke/dsp';
import { audioFile } from '@whospoke/dsp/node';
import { findAudioFiles, groupBySpeaker, readCorpus } from '@whospoke/pipeline/corpus';

export interface Speaker {
  readonly name: string;
  /** How many. */
  readonly recordings: number;
  /** Decodes them, in the corpus's order, until there is enough. */
  read(enoughSeconds?: number): Promise<Float32Array[]>;
}

/** From anything that `whospoke enroll` reads, in order of name. */
export async function readSpeakers(corpus: string): Promise<Speaker[]> {
  return [...groupBySpeaker(await readCorpus(corpus))].map(([name, entries]) => ({
    name,
    recordings: entries.length,
    async read(enoughSeconds = Infinity) {
      const recordings: Float32Array[] = [];
      for (const { file, start, end } of entries) {
        if (enoughSeconds <= 0) break;
        recordings.push(await loadAudio(audioFile(file), { start, end }));
        enoughSeconds -= recordings[recordings.length - 1].length / WORKING_RATE;
      }
      return recordings;
    },
  }));
}

/** The recordings in a folder of noise and music. */
export async function readSounds(folder: string): Promise<Float32Array[]> {
  return Promise.all((await findAudioFiles([folder])).map((file) => loadAudio(audioFile(file))));
}
