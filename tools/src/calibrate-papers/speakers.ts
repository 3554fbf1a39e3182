import { loadAudio } from '@whospoke/dsp';
import { audioFile } from '@whospoke/dsp/node';
import { groupBySpeaker, readCorpus } from '@whospoke/pipeline/corpus';

/** Decodes one person's recordings when first asked. */
export type Speaker = () => Promise<readonly Float32Array[]>;

/**
 * Splits a corpus in two, each in order of name. Everyone with several recordings is held out, as
 * only they show how a voice changes between sittings, and so is every third of the others.
 */
export async function readSpeakers(
  corpus: string,
): Promise<{ training: Speaker[]; heldOut: Speaker[] }> {
  const training: Speaker[] = [];
  const heldOut: Speaker[] = [];
  [...groupBySpeaker(await readCorpus(corpus)).values()].forEach((entries, index) => {
    let recordings: Promise<readonly Float32Array[]> | undefined;
    (entries.length > 1 || index % 3 === 0 ? heldOut : training).push(
      () =>
        (recordings ??= Promise.all(
          entries.map(({ file, start, end }) => loadAudio(audioFile(file), { start, end })),
        )),
    );
  });
  return { training, heldOut };
}
