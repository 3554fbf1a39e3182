import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { NetworkKind } from '../../networks/session.js';
import { runtimeProblem } from './runtime.js';

export interface ModelOptions {
  /** A folder with the models' files, or `none`. By default `$WHOSPOKE_MODELS`, or else the cache. */
  readonly models?: string;
  /** The networks wanted, so that no other is fetched. By default both. */
  readonly kinds?: readonly NetworkKind[];
  /** Where the networks run. By default `cpu`. */
  readonly provider?: 'cpu' | 'cuda' | 'coreml' | 'directml';
  /** Threads that share one run of a network. By default 1, which costs the least CPU. */
  readonly threads?: number;
  /** Told how many bytes of a download have arrived. */
  readonly onProgress?: (progress: { file: string; received: number; total: number }) => void;
  readonly signal?: AbortSignal;
}

export interface ModelFile {
  readonly path: string;
  /** The file's SHA-256. */
  readonly id: string;
}

/** Plain data, from which any thread of this process opens the same networks with no download. */
export interface ResolvedModels extends Pick<ModelOptions, 'provider' | 'threads'> {
  readonly segmentation?: ModelFile;
  readonly embedding?: ModelFile;
  /** Why a wanted network is missing, and the remedy, in one line. */
  readonly unavailable?: string;
  /** The user chose `none`, so needs no warning. */
  readonly disabled?: boolean;
}

/** Finds the models. Call it once, on the main thread. */
export async function resolveModels(options: ModelOptions = {}): Promise<ResolvedModels> {
  const { kinds = ['segmentation', 'embedding'], provider, threads } = options;
  const folder = options.models || process.env.WHOSPOKE_MODELS;
  if (folder === 'none') {
    const unavailable = 'The models are set to "none". Unset --models or WHOSPOKE_MODELS.';
    return { disabled: true, unavailable };
  }
  const problem = runtimeProblem();
  if (problem) return { unavailable: problem };
  if (!folder) return { unavailable: 'No models were found. Name their folder with --models.' };
  let resolved: ResolvedModels = { provider, threads };
  for (const kind of kinds) {
    const path = resolve(folder, `${kind}.onnx`);
    if (existsSync(path)) {
      const id = createHash('sha256')
        .update(await readFile(path))
        .digest('hex');
      resolved = { ...resolved, [kind]: { path, id } };
    } else resolved = { ...resolved, unavailable: `${path} is missing.` };
  }
  return resolved;
}
