import { WORKING_RATE, loadAudio, type Turn } from '@whospoke/pipeline';
import { groupBySpeaker, readCorpus } from '@whospoke/pipeline/corpus';
import { audioFile } from '@whospoke/pipeline/node';

export type Clips = Map<string, Float32Array[]>;

/** The recordings of the first people in a folder that has one subfolder for each. */
export async function loadClips(folder: string, people: number = Infinity): Promise<Clips> {
  const clips: Clips = new Map();
  for (const [speaker, entries] of [...groupBySpeaker(await readCorpus(folder))].slice(0, people)) {
    clips.set(speaker, await Promise.all(entries.map(({ file }) => loadAudio(audioFile(file)))));
  }
  return clips;
}

/** These people speak a clip each in turn, without a pause and without end. */
export function* roundTable(
  clips: Clips,
  speakers: readonly string[],
): Generator<Turn & { readonly samples: Float32Array }, never> {
  for (let round = 0, start = 0; ; round++) {
    for (const speaker of speakers) {
      const own = clips.get(speaker)!;
      const samples = own[round % own.length];
      const end = start + samples.length / WORKING_RATE;
      yield { start, end, speaker, samples };
      start = end;
    }
  }
}
