import { Readable } from 'node:stream';
import { loadMethod, type MethodName, type MethodSettings } from '@whospoke/pipeline';
import { enrollmentStatistics } from '@whospoke/pipeline/training';
import { LENGTHS, type Material } from './material.js';
import { warmMs } from './stopwatch.js';
import type { Cell, Table } from './table.js';

const TRAINERS: readonly [label: string, name: MethodName, settings?: MethodSettings][] = [
  ['`ubm`', 'ubm'],
  ['`gmm`', 'gmm'],
  ['`gmm`, full covariances', 'gmm', { covariance: 'full' }],
  ['`hc-gmm`', 'hc-gmm'],
  ['`markov`, with its codebook', 'markov'],
];

export async function measureTrainers({ speech }: Material): Promise<Table[]> {
  const rows: Cell[][] = [];
  for (const [label, name, settings] of TRAINERS) {
    const method = await loadMethod(name, settings);
    const row: Cell[] = [label];
    for (const recordings of LENGTHS.map((seconds) => [speech(seconds)])) {
      const train = async (): Promise<unknown> => {
        const statistics = await enrollmentStatistics(method, recordings);
        const shared = await method.backEnd.trainShared(Readable.from([statistics]));
        return method.backEnd.enroll(statistics, shared);
      };
      row.push(await warmMs(train));
    }
    rows.push(row);
  }
  const header = ['Samples to one model, CPU ms', ...LENGTHS.map((seconds) => `${seconds} s`)];
  return [{ title: 'Trainers', header, rows }];
}
