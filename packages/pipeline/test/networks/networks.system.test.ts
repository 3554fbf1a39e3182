import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fromBinary, toBinary } from '@bufbuild/protobuf';
import { fbank, loadAudio } from '@whospoke/dsp';
import { openNetworks, resolveModels } from '@whospoke/pipeline/node';
import { ModelProtoSchema } from 'onnx-buf';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { BUILT, folderWith, startProgram } from './support.js';

const MODELS = process.env.WHOSPOKE_TEST_MODELS!;
const CORPUS = new URL('../../../../../shared/corpus/background/', import.meta.url);
// Odd and even numbers of frames, and either side of the 200 at which the gates' segments end.
const FRAMES = [30, 99, 200, 201, 203, 400, 517, 900];

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const largestDifference = (a, b) =>
  a.length === b.length
    ? a.reduce((most, value, i) => Math.max(most, Math.abs(value - b[i])), 0)
    : NaN;

let clips: Float32Array[];
let expected;
let models;

beforeAll(async () => {
  const speakers = readdirSync(CORPUS).filter((name) => name.startsWith('ls'));
  clips = await Promise.all(
    FRAMES.map(async (frames, i) => {
      const folder = new URL(`${speakers[i]}/`, CORPUS);
      const samples = await loadAudio(readFileSync(new URL(readdirSync(folder)[0], folder)), {
        end: 11,
      });
      return samples.subarray(16_000, 16_000 + 240 + 160 * frames + i);
    }),
  );
  const script = fileURLToPath(new URL('reference.py', import.meta.url));
  const input = JSON.stringify({ models: MODELS, clips: clips.map((clip) => [...clip]) });
  expected = JSON.parse(
    execFileSync(process.env.WHOSPOKE_TEST_PYTHON!, [script], {
      input,
      encoding: 'utf8',
      maxBuffer: 1e8,
    }),
  );
  vi.stubEnv('WHOSPOKE_CACHE', folderWith());
  models = await resolveModels({ models: MODELS });
});

async function outputsOf(resolved) {
  const networks = openNetworks(resolved);
  const embeddings = await (await networks.embedding!.load()).embed(clips);
  const segmentations = await (await networks.segmentation!.load()).segment(clips);
  await networks.close();
  return { embeddings, segmentations };
}

it("computes kaldi-native-fbank's features", () => {
  clips.forEach((clip, i) => {
    expect(fbank(clip).rows).toBe(FRAMES[i]);
    expect(largestDifference(fbank(clip).data, expected[i].fbank)).toBeLessThan(2e-3);
  });
});

it("gives Python's results from the published graphs", async () => {
  const original = (file) => ({ ...file, quantized: undefined });
  const { embeddings, segmentations } = await outputsOf({
    embedding: original(models.embedding),
    segmentation: original(models.segmentation),
  });
  expected.forEach(({ embedding, segmentation }, i) => {
    expect(dot(embeddings[i], embedding)).toBeGreaterThan(0.99999);
    expect(largestDifference(segmentations[i].data, segmentation)).toBeLessThan(0.01);
  });
});

describe('in 8 bits', () => {
  it('stays close to those results, on speech that gave it no ranges', async () => {
    expect([models.embedding.quantized, models.segmentation.quantized]).not.toContain(undefined);
    const { embeddings, segmentations } = await outputsOf(models);
    expected.forEach(({ embedding, segmentation }, i) => {
      // Rounding errors average out over time, and no decision rests on much less than a second.
      expect(dot(embeddings[i], embedding)).toBeGreaterThan(FRAMES[i] < 99 ? 0.85 : 0.97);
      const { rows, data } = segmentations[i];
      const shared = segmentation.reduce(
        (sum, log, at) => sum + Math.exp(Math.min(log, data[at])),
        0,
      );
      expect(shared / rows).toBeGreaterThan(0.97);
    });
  });

  it('gives a clip the same result whatever its neighbours', async () => {
    const [clip, loud] = [clips[2], clips[7].slice(0, clips[2].length).map(Math.sign)];
    const networks = openNetworks(models);
    const [embedding, segmentation] = [
      await networks.embedding!.load(),
      await networks.segmentation!.load(),
    ];
    const [[alone], [, among]] = [
      await embedding.embed([clip]),
      await embedding.embed([loud, clip, loud]),
    ];
    expect(among).toEqual(alone);
    expect((await segmentation.segment([loud, clip]))[1]).toEqual(
      (await segmentation.segment([clip]))[0],
    );
    await networks.close();
  });

  it('derives a graph once, again if it is damaged, and does without one that has gone', async () => {
    const path = models.segmentation.quantized;
    const { mtimeMs, size } = statSync(path);
    await resolveModels({ models: MODELS });
    expect(statSync(path).mtimeMs).toBe(mtimeMs);
    truncateSync(path, 1000);
    await resolveModels({ models: MODELS });
    expect(statSync(path).size).toBe(size);
    rmSync(path);
    const [{ data }] = await (await openNetworks(models).segmentation!.load()).segment([clips[2]]);
    expect(largestDifference(data, expected[2].segmentation)).toBeLessThan(0.01);
  });

  async function quantizedAfter(edit) {
    const model = fromBinary(ModelProtoSchema, readFileSync(join(MODELS, 'embedding.onnx')));
    edit(model.graph);
    const folder = folderWith({ 'embedding.onnx': toBinary(ModelProtoSchema, model) });
    return (await resolveModels({ models: folder })).embedding!.quantized;
  }

  it('finds the layers whatever their names', async () => {
    const names = new Map(['x', 'embedding'].map((name) => [name, name]));
    const renamed = (name) => names.get(name) ?? names.set(name, `q${names.size}`).get(name);
    const quantized = await quantizedAfter(({ node, initializer }) => {
      for (const tensor of initializer) tensor.name = renamed(tensor.name);
      for (const each of node) {
        Object.assign(each, {
          name: '',
          input: each.input.map(renamed),
          output: each.output.map(renamed),
        });
      }
    });
    expect(quantized).toBeDefined();
  });

  it('keeps the original of a network that the rewrite would change', async () => {
    const quantized = await quantizedAfter(({ node }) => {
      // The rewrite takes all gates to share the first one's segments.
      for (const { attribute } of node
        .filter(({ opType }) => opType === 'AveragePool')
        .slice(0, 1)) {
        for (const each of attribute) if (each.name === 'kernel_shape') each.ints = [1n];
      }
    });
    expect(quantized).toBeUndefined();
  });
});

describe('on several threads', () => {
  const program = (threads: number, ending: string) => `
    const { openNetworks, resolveModels } = await import('${BUILT}');
    const networks = openNetworks(await resolveModels({ models: ${JSON.stringify(MODELS)}, threads: ${threads} }));
    const network = await networks.segmentation.load();
    let started = 0;
    process.on('worker', () => started++);
    const windows = [1, 2, 3, 4].map((n) => new Float32Array(160_000).map((_, i) => Math.sin(n * i * i * 1e-6)));
    const first = JSON.stringify(await network.segment(windows));
    while (started < ${threads}) await network.segment([...windows, ...windows, ...windows]);
    ${ending}`;

  it('gives the same results, and lets the program end', async () => {
    const ending = 'console.log(first === JSON.stringify(await network.segment(windows)))';
    expect(await startProgram(program(2, ending)).done).toEqual({ status: 0, output: 'true\n' });
  });

  it('does not abort a process that exits in the middle of a run', async () => {
    const ending =
      'network.segment(Array(20).fill(windows[0])); setTimeout(() => process.exit(3), 40)';
    expect(await startProgram(program(2, ending)).done).toEqual({ status: 3, output: '' });
  });
});

it('downloads the segmentation model from the hub, and again when it is damaged', async () => {
  vi.stubEnv('WHOSPOKE_MODELS', undefined);
  const fetched = async () => {
    const { segmentation, unavailable } = await resolveModels({ kinds: ['segmentation'] });
    expect(unavailable).toBeUndefined();
    expect(
      readFileSync(segmentation!.path).equals(readFileSync(join(MODELS, 'segmentation.onnx'))),
    ).toBe(true);
    return segmentation!.path;
  };
  writeFileSync(await fetched(), 'damaged');
  await fetched();
});
