import { EMBEDDING_SIGNATURE, EmbeddingNetwork } from './embedding.js';
import { SEGMENTATION_SIGNATURE, SegmentationNetwork } from './segmentation.js';
import { CheckedSession, type Session, type OnnxRuntime, type OnnxSession } from './session.js';

/** A network that costs nothing until it is first used. */
export interface LazyNetwork<Network> {
  /** The SHA-256 of the model's file. */
  readonly id: string;
  /** Loads the network, the first time. */
  load(): Promise<Network>;
}

/** The networks that could be had. Either may be there without the other. */
export interface Networks {
  readonly segmentation?: LazyNetwork<SegmentationNetwork>;
  readonly embedding?: LazyNetwork<EmbeddingNetwork>;
  /** Frees the memory of those that were loaded. A later `load` loads them anew. */
  close(): Promise<void>;
}

/** A model's id, and how to load it. */
export interface SessionSource {
  readonly id: string;
  open(): Promise<Session>;
}

export function lazyNetworks(sources: {
  readonly segmentation?: SessionSource;
  readonly embedding?: SessionSource;
}): Networks {
  const segmentation = sources.segmentation && lazy(sources.segmentation, SegmentationNetwork);
  const embedding = sources.embedding && lazy(sources.embedding, EmbeddingNetwork);
  return {
    segmentation,
    embedding,
    close: async () => void (await Promise.all([segmentation?.close(), embedding?.close()])),
  };
}

function lazy<Network extends { close(): Promise<void> }>(
  { id, open }: SessionSource,
  Network: new (id: string, session: Session) => Network,
): LazyNetwork<Network> & { close(): Promise<void> } {
  let loading: Promise<Network> | undefined;
  return {
    id,
    load: () => (loading ??= open().then((session) => new Network(id, session))),
    async close() {
      const loaded = loading;
      loading = undefined;
      // Whoever asked for the network has been told of a failure to load it.
      await (await loaded?.catch(() => undefined))?.close();
    },
  };
}

export interface NetworkFiles {
  /** The module onnxruntime-web, or onnxruntime-node. */
  readonly runtime: OnnxRuntime;
  /** The bytes of `segmentation.onnx`. */
  readonly segmentation?: Uint8Array | ArrayBuffer;
  /** The bytes of `embedding.onnx`. */
  readonly embedding?: Uint8Array | ArrayBuffer;
  /** Passed to the runtime's `InferenceSession.create`. */
  readonly sessionOptions?: object;
}

/**
 * The networks in the files that you pass, on the runtime that you pass, as in a browser.
 *
 * @example
 * const read = async (url) => (await fetch(url)).arrayBuffer();
 * const networks = await networksFrom({
 *   runtime: await import('onnxruntime-web'),
 *   segmentation: await read('/models/segmentation.onnx'),
 *   embedding: await read('/models/embedding.onnx'),
 * });
 */
export async function networksFrom(files: NetworkFiles): Promise<Networks> {
  const { runtime, sessionOptions } = files;
  const [segmentation, embedding] = await Promise.all(
    [SEGMENTATION_SIGNATURE, EMBEDDING_SIGNATURE].map(async (signature) => {
      const file = files[signature.kind];
      if (!file) return undefined;
      const bytes = new Uint8Array(file);
      const create = (): Promise<OnnxSession> =>
        runtime.InferenceSession.create(bytes, sessionOptions);
      const name = `The file passed as "${signature.kind}"`;
      return {
        id: await sha256(bytes),
        open: () => CheckedSession.open(runtime, signature, name, create),
      };
    }),
  );
  return lazyNetworks({ segmentation, embedding });
}

async function sha256(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
