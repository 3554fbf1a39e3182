import { defineConfig } from 'tsup';

export default defineConfig({
  entry: {
    index: 'src/index.ts',
    formats: 'src/formats/index.ts',
    charts: 'src/charts/index.ts',
    evaluate: 'src/evaluate/index.ts',
    node: 'src/node/index.ts',
    corpus: 'src/corpus/index.ts',
    queue: 'src/queue/index.ts',
    worker: 'src/node/worker.ts',
  },
  format: 'esm',
  target: 'es2023',
  // Node takes over 100 ms to load kysely's hundreds of files, and a few to load them as one.
  noExternal: ['kysely'],
  dts: true,
  clean: true,
});
