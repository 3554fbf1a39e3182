import { join } from 'node:path';
import { measureClips, measureOverload } from '../api/clips.js';
import { measureLive } from '../api/live.js';
import { measureLongUpload } from '../api/long-upload.js';
import { startServer } from '../api/server.js';
import { prepareWorkload } from '../api/workload.js';
import type { Material } from './material.js';
import type { Table } from './table.js';

const LOADS = {
  'The server: short clips': measureClips,
  'The server: overload': measureOverload,
  'The server: a long upload': measureLongUpload,
  'The server: live streams': measureLive,
};

/** Loads the built API on loopback, from the same machine, with the demo voices. */
export async function measureLoad({ scratch }: Material): Promise<Table[]> {
  const db = join(scratch, 'load.db');
  const server = await startServer(db);
  try {
    const workload = await prepareWorkload(server, db);
    const tables: Table[] = [];
    for (const [title, measure] of Object.entries(LOADS)) {
      const rows = Object.entries(await measure(workload));
      tables.push({ title, header: ['Figure', 'Measured'], rows });
    }
    return tables;
  } finally {
    await server.stop();
  }
}
