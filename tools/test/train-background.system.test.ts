import { cpSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { DEMO, ROOT, run, scratch } from './support.js';

const folder = scratch()();
const BACKGROUND = join(ROOT, '../shared/corpus/background');

const whospoke = (...args) =>
  run(folder, process.execPath, join(ROOT, 'apps/cli/dist/main.js'), ...args);
const train = (corpus, output) =>
  run(
    ROOT,
    'npm',
    'run',
    'tool',
    '--',
    'tools/src/train-background/main.ts',
    corpus,
    '--output',
    join(folder, output),
  );

it(
  'trains a background of your own, repeatably, for --background to select',
  { timeout: 900_000 },
  async () => {
    const corpus = join(folder, 'corpus');
    for (const name of readdirSync(BACKGROUND).sort().slice(-30)) {
      cpSync(join(BACKGROUND, name), join(corpus, name), { recursive: true });
    }
    await Promise.all([train(corpus, 'own.bin'), train(corpus, 'again.bin')]);
    expect(
      readFileSync(join(folder, 'own.bin')).equals(readFileSync(join(folder, 'again.bin'))),
    ).toBe(true);

    await whospoke('enroll', join(DEMO, 'voices'));
    const best = async (...options) =>
      JSON.parse(await whospoke('identify', join(DEMO, 'clips/rms.opus'), '--json', ...options))
        .scores[0];
    const [shipped, own] = [await best(), await best('--background', 'own.bin')];
    expect(own.speaker).toBe('rms');
    expect(own.score).not.toBe(shipped.score);
  },
);

it('says how many speakers training needs', async () => {
  await expect(train(join(DEMO, 'voices'), 'few.bin')).rejects.toThrow(
    '30 speakers or more, not 3',
  );
});
