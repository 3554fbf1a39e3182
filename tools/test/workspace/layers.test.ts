import { ESLint } from 'eslint';
import { expect, it, vi } from 'vitest';
import { ROOT, scratch } from '../support.js';

// As in a fresh clone, Nx has cached no graph of the projects.
vi.stubEnv('NX_WORKSPACE_DATA_DIRECTORY', scratch()());
const eslint = new ESLint({ cwd: ROOT });

/** The rules that an import would break, if it stood in a project's source. */
async function brokenRules(project: string, specifier: string, file = 'probe.ts') {
  const filePath = `${project}/src/${file}`;
  const [{ messages }] = await eslint.lintText(`export * from '${specifier}';\n`, { filePath });
  return messages.filter(({ severity }) => severity === 2).map(({ ruleId }) => ruleId);
}

it.each([
  ['packages/models', '@whospoke/dsp'],
  ['packages/dsp', '@whospoke/pipeline'],
  ['apps/cli', '@whospoke/models'],
  ['apps/api', '../../../packages/dsp/src/index.js'],
])('fails the lint when %s imports %s', async (project, specifier) => {
  expect(await brokenRules(project, specifier)).toEqual(['@nx/enforce-module-boundaries']);
});

it.each([
  ['packages/pipeline', '@whospoke/dsp'],
  ['apps/cli', '@whospoke/pipeline'],
])('lets %s import %s', async (project, specifier) => {
  expect(await brokenRules(project, specifier)).toEqual([]);
});

it("keeps imports among the pipeline's folders running one way", async () => {
  const rulesOf = (file: string, specifier: string) =>
    brokenRules('packages/pipeline', specifier, file);
  expect(await rulesOf('store/probe.ts', '../diarization/tracker.js')).toEqual([
    'no-restricted-imports',
  ]);
  expect(await rulesOf('diarization/probe.ts', '../store/store.js')).toEqual([]);
});
