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
  },
  format: 'esm',
  target: 'es2023',
  dts: true,
  clean: true,
});
