import { EMBEDDING_SIGNATURE } from '../../networks/embedding.js';
import { lazyNetworks, type Networks, type SessionSource } from '../../networks/networks.js';
import { SEGMENTATION_SIGNATURE } from '../../networks/segmentation.js';
import type { Session, Signature } from '../../networks/session.js';
import type { ResolvedModels } from './resolve.js';
import { openSession } from './runtime.js';

/**
 * The networks that `resolveModels` found. Each is loaded when it is first used.
 *
 * @example
 * const networks = openNetworks(await resolveModels());
 * const embedding = await networks.embedding?.load();
 * await networks.close();
 */
export function openNetworks(models: ResolvedModels): Networks {
  const sourceOf = (signature: Signature): SessionSource | undefined => {
    const file = models[signature.kind];
    if (!file) return undefined;
    const { id, path, quantized } = file;
    const original = (): Promise<Session> => openSession(signature, path, models);
    if (!quantized) return { id, open: original };
    // The cache may have been cleared since.
    return {
      id,
      open: () => openSession(signature, quantized, { optimized: true }).catch(original),
    };
  };
  return lazyNetworks({
    segmentation: sourceOf(SEGMENTATION_SIGNATURE),
    embedding: sourceOf(EMBEDDING_SIGNATURE),
  });
}
