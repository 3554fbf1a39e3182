import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Argument, program } from 'commander';
import { measureClips, measureOverload } from './api/clips.js';
import { measureLive } from './api/live.js';
import { measureLongUpload } from './api/long-upload.js';
import { startServer } from './api/server.js';
import { prepareWorkload } from './api/workload.js';

const PARTS = {
  clips: measureClips,
  overload: measureOverload,
  'long-upload': measureLongUpload,
  live: measureLive,
};
type Part = keyof typeof PARTS;

const names = Object.keys(PARTS);
const [parts] = program
  .description('Loads the built API on loopback, from the same machine, with the demo voices.')
  .addArgument(new Argument('[parts...]').choices(names).default(names))
  .parse().processedArgs as [Part[]];

console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}`);
const folder = await mkdtemp(join(tmpdir(), 'whospoke-bench-'));
const db = join(folder, 'voices.db');
const server = await startServer(db);
try {
  const workload = await prepareWorkload(server, db);
  for (const part of parts) {
    console.log(`\n${part}`);
    for (const [name, value] of Object.entries(await PARTS[part](workload))) {
      console.log(`  ${name.padEnd(36)}${String(Number(value.toPrecision(3))).padStart(8)}`);
    }
  }
} finally {
  await server.stop();
  await rm(folder, { recursive: true });
}
