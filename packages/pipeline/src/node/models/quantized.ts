import { cpus } from 'node:os';
import { join } from 'node:path';
import type { NetworkKind } from '../../networks/session.js';
import { Memo, cacheFolder, exclusively, hashOfFile, sha256, writeAtomically } from './cache.js';
import { loadRuntime } from './runtime.js';

/** Raise it with any change in quantize/ that alters a graph. */
const RECIPE = 2;
/** A busy machine may have misjudged the speed, or lacked the memory or the disk. */
const REFUSAL_REMEMBERED_MS = 86_400_000;

/**
 * The path of a model's 8-bit graph, if that is right and faster on this processor. It is derived
 * once and kept in the cache. Where it cannot be kept, it is not derived.
 */
export async function quantizedGraph(
  kind: NetworkKind,
  model: { readonly path: string; readonly id: string },
  derive: boolean,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const key = [
    RECIPE,
    kind,
    model.id,
    loadRuntime().env.versions.node,
    process.arch,
    cpus().at(0)?.model,
  ];
  const path = join(cacheFolder(), 'graphs', `${kind}-${sha256(key.join()).slice(0, 12)}.onnx`);
  // The graph's hash, or null if the original is to run.
  const verdict = new Memo<string | null>('graph', ...key);
  const isSettled = async (): Promise<boolean> => {
    const hash = verdict.read();
    return hash === null || (hash !== undefined && hash === (await hashOfFile(path)));
  };
  const settle = async (): Promise<void> => {
    if (await isSettled()) return;
    try {
      const graph = await (await import('./quantize/derive.js')).deriveGraph(kind, model.path);
      await writeAtomically(path, graph);
      await verdict.write(sha256(graph));
    } catch (error) {
      if (process.env.WHOSPOKE_DEBUG) console.error(error);
      await verdict.write(null, REFUSAL_REMEMBERED_MS);
    }
  };
  try {
    if (derive && !(await isSettled())) await exclusively(path, settle, signal);
    return (await isSettled()) && verdict.read() ? path : undefined;
  } catch {
    signal?.throwIfAborted();
    return undefined;
  }
}
