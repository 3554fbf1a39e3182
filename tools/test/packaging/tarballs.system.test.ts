import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { LIBRARIES, manifestOf, PROJECTS, ROOT, run, scratch, tool } from '../support.js';
import { expectWorkingApi, expectWorkingCli } from './main-job.js';
import { install, pack, PATIENTLY, withSiblings } from './npm.js';

vi.setConfig(PATIENTLY);
const emptyFolder = scratch();
let tarballs: Record<string, string>;

beforeAll(async () => {
  tarballs = await pack(PROJECTS, emptyFolder());
});

describe.each(PROJECTS)('%s, installed with only its own dependencies', (project) => {
  const { name, exports, bin } = manifestOf(project);
  let folder: string;
  const installed = (path: string) => join(folder, 'node_modules', name, path);

  beforeAll(async () => {
    folder = await install(emptyFolder(), ...withSiblings(project).map((each) => tarballs[each]));
  });

  it('carries the licence', () => {
    expect(readFileSync(installed('LICENSE'))).toEqual(readFileSync(join(ROOT, 'LICENSE')));
  });

  it('holds no GPL or LGPL decoder', () => {
    const bundled = readdirSync(installed('dist'), { recursive: true, encoding: 'utf8' })
      .filter((path) => /\.(js|wasm)$/.test(path))
      .filter((path) =>
        /mpeg_frame_decoder|aac_decode/.test(readFileSync(installed(`dist/${path}`), 'latin1')),
      );
    expect(bundled).toEqual([]);
  });

  it('passes publint', async () => {
    expect(await run(folder, tool('publint'), '--strict', tarballs[project])).toMatch(/All good/);
  });

  if (LIBRARIES.includes(project)) {
    it('has types that resolve', async () => {
      const report = await run(folder, tool('attw'), '--profile=esm-only', tarballs[project]);
      expect(report).toMatch(/node16 \(from ESM\).*🟢/);
    });

    it.each(Object.keys(exports))('loads its entry %s', async (entry) => {
      const script = `import('${posix.join(name, entry)}').then((all) => console.log(Object.keys(all).length))`;
      expect(Number(await run(folder, process.execPath, '-e', script))).toBeGreaterThan(0);
    });
  } else {
    const expectWorking = bin.whospoke ? expectWorkingCli : expectWorkingApi;
    it('does its main job', () => expectWorking(join(folder, 'node_modules/.bin'), folder));
  }
});
