import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { networksFrom } from '@whospoke/pipeline';
import { openNetworks, resolveModels } from '@whospoke/pipeline/node';
import * as webRuntime from 'onnxruntime-web';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { BUILT, folderWith, freshEnvironment, startProgram, toyEmbedding } from './support.js';

beforeEach(() => {
  freshEnvironment();
  vi.stubEnv('HF_HUB_OFFLINE', '1');
});

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const sweep = (samples: number, rate: number) =>
  new Float32Array(samples).map((_, i) => Math.sin(rate * i * i));
const toyFolder = () => folderWith({ 'embedding.onnx': toyEmbedding() });
const open = async (models: string) => openNetworks(await resolveModels({ models }));

it("runs a folder's own model as it is, under its hash, and writes nothing there", async () => {
  const folder = toyFolder();
  const models = await resolveModels({ models: folder });
  expect(models.embedding).toEqual({
    path: join(folder, 'embedding.onnx'),
    id: sha256(toyEmbedding()),
  });
  expect(models.unavailable).toContain('segmentation.onnx is missing');
  const [vector] = await (
    await openNetworks(structuredClone(models)).embedding!.load()
  ).embed([sweep(8000, 1e-4)]);
  expect(Math.hypot(...vector)).toBeCloseTo(1, 5);
  expect(readdirSync(folder)).toEqual(['embedding.onnx']);
});

it('gives a replaced file a new id', async () => {
  const folder = toyFolder();
  await open(folder);
  writeFileSync(join(folder, 'embedding.onnx'), toyEmbedding({ input: 'y' }));
  expect((await open(folder)).embedding!.id).toBe(sha256(toyEmbedding({ input: 'y' })));
});

it('works without a cache that it can write', async () => {
  vi.stubEnv('WHOSPOKE_CACHE', join(folderWith({ file: '' }), 'file'));
  await expect((await open(toyFolder())).embedding!.load()).resolves.toBeDefined();
});

it('embeds clips of mixed lengths in their order, as it does one by one, on either runtime', async () => {
  const clips = [8000, 64_000, 8000, 64_000, 64_000, 800, 64_000].map((length, i) =>
    sweep(length, (i + 1) * 1e-5),
  );
  const native = await (await open(toyFolder())).embedding!.load();
  const alone = await Promise.all(clips.map(async (clip) => (await native.embed([clip]))[0]));
  expect(await native.embed(clips)).toEqual(alone);

  const { embedding, close } = await networksFrom({
    runtime: webRuntime,
    embedding: toyEmbedding(),
  });
  expect(embedding!.id).toBe(native.id);
  expect(await (await embedding!.load()).embed(clips)).toEqual(alone);
  await close();
});

it('finishes its runs when closed, refuses more, and can be loaded again', async () => {
  const networks = await open(toyFolder());
  const network = await networks.embedding!.load();
  const running = network.embed([sweep(8000, 1e-4)]);
  await networks.close();
  await expect(network.embed([sweep(8000, 1e-4)])).rejects.toThrow('closed');
  expect(await (await networks.embedding!.load()).embed([sweep(8000, 1e-4)])).toEqual(
    await running,
  );
});

it.each([
  ['embedding', 'an empty file', ''],
  ['embedding', 'a Git LFS pointer', 'version https://git-lfs.github.com/spec/v1\n'],
  ['embedding', 'a cut-off file', toyEmbedding().subarray(0, 200)],
  ['embedding', 'another input', toyEmbedding({ input: 'feats' })],
  ['embedding', 'a fixed length', toyEmbedding({ frames: 200 })],
  ['embedding', 'another size', toyEmbedding({ size: 256 })],
  ['segmentation', 'the other model', toyEmbedding()],
])('names the %s file when it is %s', async (kind, _, data) => {
  const folder = folderWith({ [`${kind}.onnx`]: data });
  const error = await (await open(folder))[kind].load().catch((error) => error);
  expect(error).toMatchObject({ code: 'invalid-model', message: expect.stringMatching(/^.+\.$/) });
  expect(error.message).toContain(join(folder, `${kind}.onnx`));
});

it('refuses a folder that is not there or is a file, and a model that is a folder', async () => {
  const folder = folderWith({ file: '' });
  await expect(open(join(folder, 'typo'))).rejects.toThrow('typo');
  await expect(open(join(folder, 'file'))).rejects.toThrow('not a folder');
  mkdirSync(join(folder, 'embedding.onnx'));
  await expect(open(folder)).rejects.toMatchObject({ code: 'invalid-model' });
});

it.each([process.platform === 'darwin' ? 'directml' : 'coreml', 'cuda'] as const)(
  'says what the missing provider %s needs',
  async (provider) => {
    const resolved = resolveModels({ models: toyFolder(), provider });
    await expect(
      resolved.then((models) => openNetworks(models).embedding!.load()),
    ).rejects.toMatchObject({
      code: 'missing-dependency',
      message: expect.stringContaining(`"${provider}" is missing`),
    });
  },
);

it('leaves the models out on a platform that has no runtime', async () => {
  const { output } = await startProgram(`const { resolveModels } = await import('${BUILT}');
    Object.defineProperty(process, 'arch', { value: 's390x' });
    console.log(Object.entries(await resolveModels({ models: ${JSON.stringify(toyFolder())} })).join());`)
    .done;
  expect(output).toMatch(/^unavailable,ONNX Runtime does not load on this \w+-s390x machine/);
});

describe('telemetry', () => {
  /** Runs a program, and lists each load of the runtime. One that would report is stopped. */
  async function loadsBy(code: string) {
    const folder = folderWith({
      loads: '',
      'spy.cjs': `const { dlopen } = process;
        process.dlopen = (module, path, ...rest) => {
          if (path.includes('onnxruntime')) {
            const isOff = process.report.getReport().environmentVariables.ORT_DISABLE_TELEMETRY === '1';
            const thread = require('node:worker_threads').isMainThread ? 'main' : 'worker';
            require('node:fs').appendFileSync(__dirname + '/loads', thread + (isOff ? ' off\\n' : ' ON\\n'));
            if (!isOff) throw new Error('Telemetry is on.');
          }
          return dlopen(module, path, ...rest);
        };`,
    });
    const env = {
      NODE_OPTIONS: `--require ${JSON.stringify(join(folder, 'spy.cjs'))}`,
      ORT_DISABLE_TELEMETRY: '0',
      WHOSPOKE_MODELS: toyFolder(),
    };
    const { output } = await startProgram(code, [], env).done;
    return { output, loads: readFileSync(join(folder, 'loads'), 'utf8') };
  }
  const load = `import('${BUILT}').then(async ({ openNetworks, resolveModels }) => {
    const models = await resolveModels();
    console.log((await openNetworks(models).embedding?.load()) ? 'loaded' : models.unavailable);
  })`;
  const loadInThread = `new (await import('node:worker_threads')).Worker(${JSON.stringify(load)}, { eval: true, execArgv: [] })`;

  it('is off before the runtime loads, in the main thread and in others', async () => {
    expect(await loadsBy(`await ${load}; ${loadInThread}`)).toEqual({
      output: 'loaded\nloaded\n',
      loads: 'main off\nworker off\n',
    });
  });

  it('keeps the runtime from a thread that cannot turn it off', async () => {
    expect(await loadsBy(loadInThread)).toEqual({
      output: expect.stringContaining('ORT_DISABLE_TELEMETRY=1'),
      loads: '',
    });
  });
});
