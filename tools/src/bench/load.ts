// Loads the built API on loopback, from the same machine, with the demo voices.
// Usage: npm run tool -- tools/src/bench/load.ts [clips] [live] [memory] [overload] [upload]
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { collectGarbageLessOften } from '@whospoke/pipeline/node';
import { measureClips, measureMemory, measureOverload } from './api/clips.js';
import { measureLive } from './api/live.js';
import { measureLongUpload } from './api/long-upload.js';
import { startServer } from './api/server.js';
import { prepareWorkload } from './api/workload.js';
import { markdown } from './speed/table.js';

const LOADS = {
  clips: measureClips,
  live: measureLive,
  memory: measureMemory,
  overload: measureOverload,
  upload: measureLongUpload,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(LOADS);
const wrong = chosen.find((name) => !(name in LOADS));
if (wrong) throw new Error(`"${wrong}" is not one of ${Object.keys(LOADS).join(', ')}.`);

// As the server does, so that the library is held against it on equal terms.
collectGarbageLessOften();

for (const name of chosen as (keyof typeof LOADS)[]) {
  const folder = await mkdtemp(join(tmpdir(), 'whospoke-load-'));
  const db = join(folder, 'voices.db');
  const server = await startServer(db);
  try {
    const rows = Object.entries(await LOADS[name](await prepareWorkload(server, db)));
    const title = `${name}, on a server whose method is ${server.method}`;
    console.log(markdown({ title, header: ['Figure', 'Measured'], rows }));
  } finally {
    await server.stop();
    await rm(folder, { recursive: true });
  }
}
