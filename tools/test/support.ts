import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll } from 'vitest';

export const ROOT = resolve(import.meta.dirname, '../..');
export const DEMO = join(ROOT, 'tools/demo');
export const LIBRARIES = ['packages/dsp', 'packages/models', 'packages/pipeline'];
export const PROJECTS = [...LIBRARIES, 'apps/cli', 'apps/api'];

/** A user's environment, in which nothing leads back to this checkout or to a store. */
export const ENV = {
  ...process.env,
  NODE_ENV: undefined,
  NODE_PATH: undefined,
  WHOSPOKE_DB: undefined,
  NO_COLOR: '1',
  PATH: process.env
    .PATH!.split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
};

export const manifestOf = (folder: string) =>
  JSON.parse(readFileSync(resolve(ROOT, folder, 'package.json'), 'utf8'));

/** A development tool of the workspace. */
export const tool = (name: string) => join(ROOT, 'node_modules/.bin', name);

/** Gives what a program prints. If it fails, so does the test, with all of its output. */
export async function run(cwd: string, program: string, ...args: string[]) {
  const done = promisify(execFile)(program, args, { cwd, env: ENV, maxBuffer: 1e8 });
  const { stdout } = await done.catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

/** Gives a maker of empty folders, which last as long as the test file. */
export function scratch() {
  const parent = realpathSync(mkdtempSync(join(tmpdir(), 'whospoke-')));
  afterAll(() => rmSync(parent, { recursive: true }));
  return () => mkdtempSync(join(parent, 'folder-'));
}
