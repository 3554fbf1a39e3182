import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { scratch } from '../recognizer/voices.js';

const freshPath = scratch();
const root = resolve(import.meta.dirname, '../../../..');
const pipeline = join(root, 'packages/pipeline');
const example = /```js\n(.*?)```/s.exec(readFileSync(join(pipeline, 'README.md'), 'utf8'))![1];

/** Runs a script beside the demo voices, with the built package, its dependencies and `peers`. */
function run(script: string, peers: string[]) {
  const folder = dirname(freshPath());
  const modules = join(folder, 'node_modules');
  const manifest = JSON.parse(readFileSync(join(pipeline, 'package.json'), 'utf8'));
  for (const name of ['package.json', ...manifest.files]) {
    cpSync(join(pipeline, name), join(modules, manifest.name, name), { recursive: true });
  }
  for (const name of [...Object.keys(manifest.dependencies), ...peers]) {
    mkdirSync(dirname(join(modules, name)), { recursive: true });
    symlinkSync(join(root, 'node_modules', name), join(modules, name));
  }
  for (const name of ['voices', 'clips']) {
    symlinkSync(join(root, 'tools/demo', name), join(folder, name));
  }
  const options = {
    cwd: folder,
    env: { ...process.env, NODE_PATH: '' },
    encoding: 'utf8',
    stdio: 'pipe',
  } as const;
  return execFileSync(process.execPath, ['--input-type=module', '-e', script], options);
}

it('runs the example in the README, with libsql as its only peer', () => {
  expect(run(example, ['libsql'])).toBe('recognized slt\n');
});

it('names a peer that is missing', () => {
  expect(() => run(example, [])).toThrow('npm install libsql');
});
