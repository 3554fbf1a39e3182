import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { encodeWav, loadAudio, type Turn } from '@whospoke/pipeline';

export const demoPath = (path: string) =>
  fileURLToPath(new URL(`../../../../tools/demo/${path}`, import.meta.url));

export const demo = (path: string) => new Uint8Array(readFileSync(demoPath(path)));

/** Demo files one after another, as a 16 kHz WAV file. */
export async function wavOf(...paths: string[]) {
  const parts = await Promise.all(paths.map((path) => loadAudio(demo(path))));
  return encodeWav(new Float32Array(await new Blob(parts as BlobPart[]).arrayBuffer()));
}

const WAV_HEADER_BYTES = 44;

export const pcmOf = async (...paths: string[]) =>
  (await wavOf(...paths)).subarray(WAV_HEADER_BYTES);

/** Who speaks, in order, in the turns that are long enough to be more than a boundary's blur. */
export function orderOf(turns: readonly Turn[]) {
  const names = turns.filter(({ start, end }) => end - start > 1.5).map(({ speaker }) => speaker);
  return names.filter((name, index) => index === 0 || name !== names[index - 1]);
}
