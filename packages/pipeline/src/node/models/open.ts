import { EMBEDDING_SIGNATURE } from '../../networks/embedding.js';
import { lazyNetworks, type Networks, type SessionSource } from '../../networks/networks.js';
import { SEGMENTATION_SIGNATURE } from '../../networks/segmentation.js';
import { Session, type Signature } from '../../networks/session.js';
import type { ResolvedModels } from './resolve.js';
import { loadRuntime } from './runtime.js';

/**
 * The networks that `resolveModels` found. Nothing is loaded, the runtime included, before its use.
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
    const options = { intraOpNumThreads: models.threads ?? 1, logSeverityLevel: 4 } as const;
    return {
      id: file.id,
      async open() {
        const runtime = loadRuntime();
        return Session.open(runtime, signature, file.path, () =>
          runtime.InferenceSession.create(file.path, options),
        );
      },
    };
  };
  return lazyNetworks({
    segmentation: sourceOf(SEGMENTATION_SIGNATURE),
    embedding: sourceOf(EMBEDDING_SIGNATURE),
  });
}
