import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { WORKING_RATE, loadAudio, loadMethod, type Method } from '@whospoke/pipeline';
import { afterAll } from 'vitest';

export const VOICES = ['awb', 'rms', 'slt'];

export const demoPath = (name: string) =>
  fileURLToPath(new URL(`../../../../tools/demo/${name}.opus`, import.meta.url));

const decoded = new Map<string, Promise<Float32Array>>();

async function demoAudio(name: string) {
  if (!decoded.has(name)) decoded.set(name, loadAudio(readFileSync(demoPath(name))));
  return audioOf((await decoded.get(name))!);
}

export const audioOf = (samples: Float32Array) => ({ samples, sampleRate: WORKING_RATE });
/** About 15 s of a synthetic voice. */
export const take = (voice: string, number = 1) => demoAudio(`voices/${voice}/${number}`);
/** About 5 s of other words. */
export const clip = (voice: string) => demoAudio(`clips/${voice}`);
export const silence = (seconds: number) => audioOf(new Float32Array(seconds * WORKING_RATE));

type Audio = ReturnType<typeof audioOf>;

export const part = ({ samples }: Audio, start: number, end: number) =>
  audioOf(samples.subarray(Math.round(start * WORKING_RATE), Math.round(end * WORKING_RATE)));

export function joined(...parts: Audio[]) {
  const all = new Float32Array(parts.reduce((sum, { samples }) => sum + samples.length, 0));
  parts.reduce((at, { samples }) => (all.set(samples, at), at + samples.length), 0);
  return audioOf(all);
}

/** A real method, at a small size, that counts the models it trains and puts into scorers. */
export async function watchedMethod(components = 4) {
  const real = await loadMethod('gmm', { components });
  const counts = { trained: 0, scored: 0 };
  const { enroll, scorer } = real.backEnd;
  const method: Method = {
    ...real,
    backEnd: {
      ...real.backEnd,
      enroll: (recordings, shared) => (counts.trained++, enroll(recordings, shared)),
      scorer: (models, shared) => ((counts.scored += models.length), scorer(models, shared)),
    },
  };
  return { method, counts };
}

/** Returns a maker of fresh paths, in a folder that goes when the tests end. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'whospoke-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return (name = 'voices.db') => join(mkdtempSync(join(folder, 'test-')), name);
}

export async function collect<T>(items: AsyncIterable<T>) {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}
