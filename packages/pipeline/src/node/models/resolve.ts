import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { WhospokeError, describeError } from '../../core/errors.js';
import type { NetworkKind } from '../../networks/session.js';
import { cacheFolder, hashOfFile, writeAtomically } from './cache.js';
import { PINNED_FILES, downloadObstacle, fetchPinned, type DownloadOptions } from './hub.js';
import { quantizedGraph } from './quantized.js';
import { checkProvider, loadRuntime, type ModelFile, type Provider } from './runtime.js';

export interface ModelOptions extends DownloadOptions {
  /** A folder with the models' files, or `none`. By default `$WHOSPOKE_MODELS`, or else the cache. */
  readonly models?: string;
  /** The networks wanted, so that no other is fetched. By default both. */
  readonly kinds?: readonly NetworkKind[];
  /** Where the networks run. By default `$WHOSPOKE_PROVIDER`, or else `cpu`. */
  readonly provider?: Provider;
  /** Threads that share the main thread's runs, once these have added up. By default 1. */
  readonly threads?: number;
  /** Whether to download what the cache lacks, and derive the 8-bit graphs. By default true. */
  readonly prepare?: boolean;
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

const KINDS = ['segmentation', 'embedding'] as const;

/** A network's file, or else why there is none. */
type Found = ModelFile | string;

/**
 * Finds the models in their folder, or else in the cache, which is filled from the hub. One that
 * can't be had is left out, with the reason. Call it once, on the main thread.
 *
 * @throws if the folder does not exist, a file in it cannot be read, or the provider is missing.
 * @example
 * const models = await resolveModels();
 * if (models.unavailable) console.warn(models.unavailable);
 */
export async function resolveModels(options: ModelOptions = {}): Promise<ResolvedModels> {
  const { kinds = KINDS, threads, prepare = true } = options;
  const folder = options.models || process.env.WHOSPOKE_MODELS;
  const provider = options.provider || process.env.WHOSPOKE_PROVIDER || 'cpu';
  if (folder === 'none') {
    const unavailable = 'The models are set to "none". Unset --models or WHOSPOKE_MODELS.';
    return { disabled: true, unavailable };
  }
  if (folder && !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    const message = `${folder} is not a folder. Make one that holds the models with \`whospoke models pull DIR\`.`;
    throw new WhospokeError('file-not-found', message);
  }
  try {
    loadRuntime();
  } catch (error) {
    return { unavailable: describeError(error).message };
  }
  checkProvider(provider);

  const found = await Promise.all(
    kinds.map((kind) => (folder ? inFolder(kind, folder) : inCache(kind, options))),
  );
  const files: Partial<Record<NetworkKind, ModelFile>> = {};
  let unavailable: string | undefined;
  for (const [i, kind] of kinds.entries()) {
    const file = found[i];
    if (typeof file === 'string') unavailable = file;
    else if (provider !== 'cpu') files[kind] = file;
    else {
      files[kind] = {
        ...file,
        quantized: await quantizedGraph(kind, file, prepare, options.signal),
      };
    }
  }
  return { ...files, unavailable, provider, threads };
}

/**
 * Downloads both models, into the cache or into a folder that `models` can name on another machine.
 * An attempt that failed lately does not hold it back.
 *
 * @returns each model's path, or the error that kept it away.
 * @example
 * await pullModels('models');
 */
export function pullModels(
  folder?: string,
  options: DownloadOptions = {},
): Promise<(string | WhospokeError)[]> {
  return Promise.all(
    KINDS.map(async (kind) => {
      const pinned = PINNED_FILES[kind];
      const path = folder ? resolve(folder, `${kind}.onnx`) : cachedPath(kind);
      if (folder && (await hashOfFile(cachedPath(kind))) === pinned.sha256) {
        await writeAtomically(path, await readFile(cachedPath(kind)));
      }
      const cause = await fetchPinned(pinned, path, { ...options, retry: true });
      if (!cause) return path;
      const message = `The ${kind} model was not downloaded: ${cause}. Set HF_ENDPOINT to a mirror or HTTPS_PROXY to a proxy, or pull on another machine.`;
      return new WhospokeError('models-unavailable', message);
    }),
  );
}

async function inFolder(kind: NetworkKind, folder: string): Promise<Found> {
  const path = resolve(folder, `${kind}.onnx`);
  const id = await hashOfFile(path).catch((cause: unknown) => {
    const message = `${path} cannot be read: ${describeError(cause).message}.`;
    throw new WhospokeError('invalid-model', message, { cause });
  });
  return id
    ? { path, id }
    : `${path} is missing. Fill the folder with \`whospoke models pull DIR\`.`;
}

async function inCache(kind: NetworkKind, options: ModelOptions): Promise<Found> {
  const pinned = PINNED_FILES[kind];
  const path = cachedPath(kind);
  let cause: string | undefined;
  if (options.prepare !== false) cause = await fetchPinned(pinned, path, options);
  else if ((await hashOfFile(path)) !== pinned.sha256) {
    cause = downloadObstacle(pinned) ?? 'nothing has needed it yet';
  }
  if (!cause) return { path, id: pinned.sha256 };
  const remedy = cause.includes(cacheFolder())
    ? 'Set WHOSPOKE_CACHE'
    : 'Run `whospoke models pull`';
  return `The ${kind} model was not downloaded: ${cause}. ${remedy}, or name a folder with --models.`;
}

/** Releases that pin different files can share a cache. */
function cachedPath(kind: NetworkKind): string {
  return join(cacheFolder(), 'models', `${kind}-${PINNED_FILES[kind].sha256.slice(0, 12)}.onnx`);
}
