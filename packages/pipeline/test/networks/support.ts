import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { create, toBinary } from '@bufbuild/protobuf';
import { ModelProtoSchema } from 'onnx-buf';
import { afterAll, vi } from 'vitest';

/** The built library, for programs in other processes. */
export const BUILT = new URL('../../dist/node.js', import.meta.url).href;

const parent = mkdtempSync(join(tmpdir(), 'whospoke-networks-'));
afterAll(() => rmSync(parent, { recursive: true }));

export function folderWith(files: Record<string, string | Uint8Array> = {}) {
  const folder = mkdtempSync(join(parent, 'folder-'));
  for (const [name, data] of Object.entries(files)) writeFileSync(join(folder, name), data);
  return folder;
}

/** An empty cache, and none of this machine's settings. */
export function freshEnvironment() {
  vi.unstubAllEnvs();
  for (const name of Object.keys(process.env)) {
    if (/^(HF_(ENDPOINT|HUB_OFFLINE)|WHOSPOKE_(MODELS|PROVIDER)|(https?|no)_proxy)$/i.test(name)) {
      vi.stubEnv(name, undefined);
    }
  }
  const cache = folderWith();
  vi.stubEnv('WHOSPOKE_CACHE', cache);
  return cache;
}

export function startProgram(code: string, flags: string[] = [], env = {}) {
  const child = spawn(process.execPath, [...flags, '--input-type=module', '-e', code], {
    env: { ...process.env, ...env },
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  return { child, done: once(child, 'close').then(([status]) => ({ status, output })) };
}

/** A stand-in with the embedding model's signature: each band's peak, repeated to `size` values. */
export function toyEmbedding({ input = 'x', size = 192, frames = 'T' as string | number } = {}) {
  const port = (name, shape) => {
    const dim = shape.map((axis) => ({
      value:
        typeof axis === 'string'
          ? { case: 'dimParam', value: axis }
          : { case: 'dimValue', value: BigInt(axis) },
    }));
    return {
      name,
      type: { value: { case: 'tensorType' as const, value: { elemType: 1, shape: { dim } } } },
    };
  };
  const axis = (name) => ({ name, type: 2, i: 1n });
  const graph = {
    input: [port(input, ['N', frames, 80])],
    output: [port('embedding', ['N', size])],
    initializer: [
      {
        name: 'bands',
        dataType: 7,
        dims: [BigInt(size)],
        int64Data: Array.from({ length: size }, (_, i) => BigInt(i % 80)),
      },
    ],
    node: [
      {
        opType: 'ReduceMax',
        input: [input],
        output: ['peaks'],
        attribute: [
          { name: 'axes', type: 7, ints: [1n] },
          { name: 'keepdims', type: 2, i: 0n },
        ],
      },
      {
        opType: 'Gather',
        input: ['peaks', 'bands'],
        output: ['embedding'],
        attribute: [axis('axis')],
      },
    ],
  };
  return toBinary(
    ModelProtoSchema,
    create(ModelProtoSchema, { irVersion: 7n, opsetImport: [{ version: 13n }], graph }),
  );
}
