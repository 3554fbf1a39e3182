import { isMainThread } from 'node:worker_threads';
import { EMBEDDING_SIGNATURE } from '../../networks/embedding.js';
import { lazyNetworks, type Networks, type SessionSource } from '../../networks/networks.js';
import { SEGMENTATION_SIGNATURE } from '../../networks/segmentation.js';
import type { Session, Signature } from '../../networks/session.js';
import type { ResolvedModels } from './resolve.js';
import { canStartThreads } from '../peers.js';
import { openModel } from './runtime.js';
import { NetworkThreads } from './threads.js';

/**
 * The networks that `resolveModels` found. Each is loaded when it is first used.
 *
 * @example
 * const networks = openNetworks(await resolveModels());
 * const embedding = await networks.embedding?.load();
 * await networks.close();
 */
export function openNetworks(models: ResolvedModels): Networks {
  const { provider, threads = 1 } = models;
  // Another thread could be ended from outside, and its helpers with it, in the middle of a run.
  const helpers =
    threads > 1 && isMainThread && canStartThreads() ? new NetworkThreads(threads) : undefined;
  const sourceOf = (signature: Signature): SessionSource | undefined => {
    const file = models[signature.kind];
    if (!file) return undefined;
    const open = async (): Promise<Session> => {
      const session = await openModel(signature, file, provider);
      return helpers?.share(session, { signature, file, provider }) ?? session;
    };
    return { id: file.id, open };
  };
  const networks = lazyNetworks({
    segmentation: sourceOf(SEGMENTATION_SIGNATURE),
    embedding: sourceOf(EMBEDDING_SIGNATURE),
  });
  return { ...networks, close: () => networks.close().then(() => helpers?.close()) };
}
