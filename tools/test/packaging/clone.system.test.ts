// These tests start from the last commit, as a stranger does. They do not see uncommitted work.
import { createHash } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, it, vi } from 'vitest';
import { manifestOf, PROJECTS, ROOT, run, scratch } from '../support.js';
import { expectWorkingApi, expectWorkingCli } from './main-job.js';
import { install, PATIENTLY } from './npm.js';

vi.setConfig(PATIENTLY);
const emptyFolder = scratch();
const clone = emptyFolder();
let demo: string;

beforeAll(async () => {
  await run(clone, 'git', 'clone', ROOT, '.');
  const noHub = ['WHOSPOKE_MODELS=', 'HF_HUB_OFFLINE=1', `WHOSPOKE_CACHE=${emptyFolder()}`];
  demo = await run(clone, 'env', ...noHub, 'npm', 'run', 'demo');
});

/** The digest of every file that the build made. */
async function builtFiles() {
  const flags = ['--others', '--ignored', '--exclude-standard'];
  const paths = await run(clone, 'git', 'ls-files', ...flags, ...PROJECTS, ':!*/node_modules/*');
  const digest = (path) => createHash('sha256').update(readFileSync(path)).digest('hex');
  return new Map(paths.match(/.+/g)!.map((path) => [path, digest(join(clone, path))]));
}

async function expectWorkingCommands(bin: string) {
  await expectWorkingCli(bin, emptyFolder());
  await expectWorkingApi(bin, emptyFolder());
}

it('runs the demo straight after cloning, builds once and changes no tracked file', async () => {
  expect(demo).toMatch(/slt\.opus: slt .*Talk time/s);
  expect(demo.match(/nx run @whospoke\/pipeline:build/g)).toHaveLength(1);
  expect(await run(clone, 'git', 'status', '--porcelain')).toBe('');
});

it("restores all that the build made from Nx's cache", async () => {
  const built = await builtFiles();
  expect([...built.keys()]).toContainEqual(expect.stringMatching(/\.generated\.ts$/));
  for (const path of built.keys()) rmSync(join(clone, path));

  // The sixth project is `tools`, which runs from its source.
  expect(await run(clone, 'npm', 'run', 'build')).toMatch(/from the cache .* 5 out of 6 tasks/);
  expect(await builtFiles()).toEqual(built);
});

it('installs both commands globally from the root tarball', async () => {
  const prefix = emptyFolder();
  await run(clone, 'npm', 'pack');
  const tarball = `./whospoke-${manifestOf(clone).version}.tgz`;
  await run(
    clone,
    'npm',
    'install',
    '--global',
    '--ignore-scripts',
    '--prefer-offline',
    '--prefix',
    prefix,
    tarball,
  );
  await expectWorkingCommands(join(prefix, 'bin'));
});

it('installs both commands into a project from a git URL', async () => {
  const project = await install(emptyFolder(), `git+${pathToFileURL(clone)}`);
  await expectWorkingCommands(join(project, 'node_modules/.bin'));
});

it('versions one package and its dependants, without its neighbour', async () => {
  const release = ['release', 'version', 'minor', '--projects=@whospoke/dsp', '--dry-run'];
  const plan = await run(clone, 'npx', '--no', 'nx', ...release);
  expect(plan).toContain('written to manifest: packages/dsp/package.json');
  expect(plan).toMatch(/\+ +"@whospoke\/dsp": "\^\d+\.\d+\.0"/);
  expect(plan).not.toContain('packages/models/package.json');
});
