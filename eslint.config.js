import js from '@eslint/js';
import { createProjectGraphAsync } from '@nx/devkit';
import nx from '@nx/eslint-plugin';
import tseslint from 'typescript-eslint';

// Without a cached graph of the projects, the rule on layers checks nothing, and the lint passes.
await createProjectGraphAsync();

const layers = [
  { sourceTag: 'layer:foundation', onlyDependOnLibsWithTags: [] },
  { sourceTag: 'layer:pipeline', onlyDependOnLibsWithTags: ['layer:foundation'] },
  { sourceTag: 'layer:app', onlyDependOnLibsWithTags: ['layer:pipeline'] },
  { sourceTag: 'layer:tools', onlyDependOnLibsWithTags: ['layer:foundation', 'layer:pipeline'] },
];

/** The folders of the pipeline's source. Each may import only from earlier rows. */
const pipelineFolders = [
  ['core'],
  ['networks'],
  ['methods', 'store', 'text'],
  ['identification', 'charts'],
  ['enrollment', 'diarization', 'formats'],
  ['archive'],
  ['recognizer', 'transcripts'],
  ['corpus'],
  ['protocol'],
  ['node'],
  ['evaluate', 'queue'],
];

const oneWayImports = pipelineFolders.flatMap((folders, row) =>
  folders.map((folder) => {
    const barred = pipelineFolders.slice(row).flat().join('|');
    const pattern = {
      regex: `^(\\.\\./)+(${barred})/`,
      message: 'Imports run one way. See docs/architecture.md.',
    };
    return {
      files: [`packages/pipeline/src/${folder}/**/*.ts`],
      rules: { 'no-restricted-imports': ['error', { patterns: [pattern] }] },
    };
  }),
);

export default tseslint.config(
  { ignores: ['**/dist', 'reference', '**/*.generated.ts', '.nx'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    plugins: { '@nx': nx },
    rules: {
      curly: ['error', 'multi-line'],
      '@nx/enforce-module-boundaries': [
        'error',
        {
          depConstraints: layers,
          // Subpaths load on demand, to keep start-up short.
          checkDynamicDependenciesExceptions: ['@whospoke/.*'],
          // Tests import their own package by name, as its users do.
          allowCircularSelfDependency: true,
        },
      ],
    },
  },
  oneWayImports,
  {
    files: ['**/src/**/*.{ts,tsx}', '**/web/**/*.{ts,tsx}'],
    rules: {
      'no-restricted-syntax': [
        'error',
        { selector: 'PrivateIdentifier', message: 'Write `private`, as parameter properties do.' },
      ],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
);
