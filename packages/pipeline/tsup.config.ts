import { copyFile } from 'node:fs/promises';
import { defineConfig } from 'tsup';

// Every command loads these. As their own packages, they take Node over 100 ms.
const D3 = [
  'array',
  'color',
  'format',
  'interpolate',
  'path',
  'scale',
  'shape',
  'time',
  'time-format',
];
const BUNDLED = ['kysely', 'cbor-x', 'internmap', ...D3.map((name) => `d3-${name}`)];

export default defineConfig({
  entry: {
    index: 'src/index.ts',
    formats: 'src/formats/index.ts',
    transcripts: 'src/transcripts/index.ts',
    charts: 'src/charts/index.ts',
    training: 'src/training.ts',
    evaluate: 'src/evaluate/index.ts',
    node: 'src/node/index.ts',
    corpus: 'src/corpus/index.ts',
    queue: 'src/queue/index.ts',
    'network-worker': 'src/node/models/worker.ts',
    worker: 'src/node/worker.ts',
  },
  format: 'esm',
  target: 'es2023',
  noExternal: BUNDLED,
  async onSuccess() {
    // Files that the code finds beside itself.
    await copyFile('src/methods/ubm/background.bin', 'dist/background.bin');
    await copyFile('src/node/models/quantize/probe.opus', 'dist/probe.opus');
    for (const name of BUNDLED) {
      await copyFile(`../../node_modules/${name}/LICENSE`, `dist/LICENSE.${name}`);
    }
  },
  dts: true,
  clean: true,
});
