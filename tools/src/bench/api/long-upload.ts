import { encodeWav } from '@whospoke/pipeline';
import { looped, whileProbingHealth, type Figures, type Workload } from './workload.js';

/** How promptly `/healthz` answers while an hour of audio is uploaded and tracked. */
export async function measureLongUpload({ server, talk }: Workload): Promise<Figures> {
  const hour = encodeWav(looped(talk, 3600));
  const start = performance.now();
  const [, health] = await whileProbingHealth(server, server.expectOk('/v1/track', hour));
  return { 'an hour tracked in, s': (performance.now() - start) / 1000, ...health };
}
