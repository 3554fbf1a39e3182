import { copyFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { DEMO, ROOT, run, scratch, tool } from '../support.js';

const folder = scratch()();

const PROGRAM = `
  import { WorkerPool, openRecognizer } from '@whospoke/pipeline/node';

  const [call, voice, audio] = process.argv.slice(2);
  const calls = {
    async identify() {
      const recognizer = await openRecognizer();
      await recognizer.enroll('rms', voice);
      return (await recognizer.identify(audio)).speaker;
    },
    pool: () => new WorkerPool({}).run({ kind: 'diarize', audio }),
  };
  console.log(await calls[call]().catch(({ code, message }) => code + ': ' + message));
`;
const FILES = ['voices/rms/1.opus', 'clips/rms.opus'].map((name) => join(DEMO, name));
const bundled = (call) => run(folder, process.execPath, 'bundle.mjs', call, ...FILES);

beforeAll(async () => {
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  writeFileSync(join(folder, 'program.mjs'), PROGRAM);
  const options = '--bundle --platform=node --format=esm --outfile=bundle.mjs';
  await run(folder, tool('esbuild'), 'program.mjs', ...options.split(' '));
});

it('a bundle asks for the background model, and works with it', async () => {
  expect(await bundled('identify')).toMatch(/^invalid-background: .*copy background\.bin/);
  copyFileSync(join(ROOT, 'packages/pipeline/dist/background.bin'), join(folder, 'background.bin'));
  expect(await bundled('identify')).toBe('rms\n');
});

it('a bundle says why it cannot start threads', async () => {
  expect(await bundled('pool')).toMatch(/^missing-dependency: .*as external/);
});
