import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { DEMO, ENV, manifestOf, PROJECTS, ROOT, scratch, tool } from '../support.js';

const emptyFolder = scratch();

/** Commands that install, build or serve. The tests in ../packaging run those. */
const SETUP_COMMAND = /^(npm|git|cd|whospoke-api)\b.*$/gm;

/** A folder that looks like the checkout's root and like its demo folder, and has no store. */
function exampleFolder() {
  const folder = emptyFolder();
  for (const name of ['apps', 'node_modules', 'tools']) {
    symlinkSync(join(ROOT, name), join(folder, name));
  }
  for (const name of readdirSync(DEMO)) symlinkSync(join(DEMO, name), join(folder, name));
  mkdirSync(join(folder, 'bin'));
  symlinkSync(join(ROOT, 'apps/cli/dist/main.js'), join(folder, 'bin/whospoke'));
  return folder;
}

describe.each(['.', ...PROJECTS])('%s/README.md', (project) => {
  const readme = readFileSync(join(ROOT, project, 'README.md'), 'utf8');
  const blocks = [...readme.matchAll(/^```(js|ts|sh)\n(.*?)^```/gms)];
  const folder = exampleFolder();
  const options = {
    cwd: folder,
    env: { ...ENV, PATH: join(folder, 'bin') + delimiter + ENV.PATH },
    encoding: 'utf8',
  } as const;

  function runCommands(code: string) {
    for (const [, script] of code.matchAll(/^npm (?:run |(?=start|test))([\w:]+)/gm)) {
      expect(manifestOf('.').scripts).toHaveProperty([script]);
    }
    execFileSync('sh', ['-ec', code.replace(SETUP_COMMAND, '')], { ...options, stdio: 'pipe' });
  }

  /** Standard input holds audio. A comment after `console.log` is what it must print. */
  function runProgram(code: string) {
    writeFileSync(join(folder, 'example.mts'), code);
    const script = '"$0" example.mts < conversation.opus';
    const printed = execFileSync('sh', ['-c', script, tool('tsx')], options);
    for (const [, promised] of code.matchAll(/console\.log\(.*\); \/\/ (.+)/g)) {
      expect(printed).toContain(promised);
    }
  }

  it.each(blocks.map(([, language, code], index) => [index + 1, language, code]))(
    'example %i (%s) runs',
    (_, language, code) => (language === 'sh' ? runCommands(code) : runProgram(code)),
  );
});
