import { setTimeout } from 'node:timers/promises';
import { encodeWav } from '@whospoke/pipeline';
import { looped, type Figures, type Workload } from './workload.js';

const PROBE_INTERVAL_MS = 20;

/** How promptly `/healthz` answers while an hour of audio is uploaded and tracked. */
export async function measureLongUpload({ server, talk }: Workload): Promise<Figures> {
  const hour = encodeWav(looped(talk, 3600));
  const waits: number[] = [];
  let isTracking = true;
  async function probe(): Promise<void> {
    while (isTracking) {
      const asked = performance.now();
      await server.expectOk('/healthz');
      waits.push(performance.now() - asked);
      await setTimeout(PROBE_INTERVAL_MS);
    }
  }

  const start = performance.now();
  await Promise.all([
    probe(),
    server.expectOk('/v1/track', hour).finally(() => (isTracking = false)),
  ]);
  waits.sort((a, b) => a - b);
  return {
    'an hour tracked in, s': (performance.now() - start) / 1000,
    '/healthz median, ms': waits[waits.length >> 1],
    '/healthz slowest, ms': waits[waits.length - 1],
  };
}
