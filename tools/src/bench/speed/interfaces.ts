import { join } from 'node:path';
import { openRecognizer } from '@whospoke/pipeline/node';
import { startServer } from '../api/server.js';
import { CLI, run } from '../command.js';
import { enrolling, listening, wholesale, type Feature } from './features.js';
import type { Material } from './material.js';
import { wallClock, warmMs } from './stopwatch.js';
import type { Cell, Table } from './table.js';

const SCALES = [1, 10];

export async function measureInterfaces(material: Material): Promise<Table[]> {
  const db = join(material.scratch, 'interfaces.db');
  run([...CLI, 'enroll', material.enrollFolder, '--force', '--db', db]);
  const recognizer = await openRecognizer({ db });
  const [{ speaker }] = await recognizer.store.list();
  const server = await startServer(db);

  const interfaces: Record<string, (feature: Feature) => Promise<number> | undefined> = {
    Library: ({ library }) => warmMs(library, wallClock),
    HTTP: ({ http }) => http && warmMs(() => server.expectOk(...http()), wallClock),
    CLI: ({ cli }) => warmMs(() => run([...CLI, ...cli()]), wallClock),
  };
  const rows: Cell[][] = [];
  try {
    // Enrolment comes last, as it adds to the people that the others compare with.
    for (const group of [listening, wholesale, enrolling]) {
      const sizes = SCALES.map((scale) => group(material, scale, { db, recognizer, speaker }));
      for (const [index, { name }] of sizes[0].entries()) {
        const row: Cell[] = [name];
        for (const time of Object.values(interfaces)) {
          for (const features of sizes) row.push(await time(features[index]));
        }
        rows.push(row);
      }
    }
  } finally {
    await server.stop();
    await recognizer.close();
  }
  const columns = Object.keys(interfaces).flatMap((name) => [name, `×${SCALES[1]}`]);
  return [{ title: 'Every interface', header: ['Wall ms', ...columns], rows }];
}
