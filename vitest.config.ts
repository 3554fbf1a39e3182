import { defineConfig } from 'vitest/config';

const conditions = ['@whospoke/source'];
const tests = '{packages/*,apps/*,tools}/test/**';

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    // No test reaches the hub. Those that need the networks name their folder.
    env: { WHOSPOKE_MODELS: 'none' },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      // Need only Node.
      {
        extends: true,
        test: { name: 'unit', include: [`${tests}/*.test.ts`], exclude: ['**/*.system.test.ts'] },
      },
      // Need the reference data or a system program; .ci/run provides both.
      { extends: true, test: { name: 'system', include: [`${tests}/*.system.test.ts`] } },
    ],
  },
});
