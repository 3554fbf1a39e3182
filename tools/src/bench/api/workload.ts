import { readFile } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { encodeWav, loadAudio, WORKING_RATE } from '@whospoke/pipeline';
import type { BenchServer } from './server.js';

const DEMO = new URL('../../../demo/', import.meta.url);
const PROBE_INTERVAL_MS = 20;

export interface Workload {
  readonly server: BenchServer;
  readonly db: string;
  /** A conversation between the enrolled voices and a guest. */
  readonly talk: Float32Array;
  /** Three seconds of one enrolled voice, as WAV. */
  readonly clip: Uint8Array;
}

export type Figures = Record<string, number>;

export async function prepareWorkload(server: BenchServer, db: string): Promise<Workload> {
  const demo = (path: string): Promise<Buffer> => readFile(new URL(path, DEMO));
  for (const voice of ['awb', 'rms', 'slt']) {
    for (const file of ['1.opus', '2.opus']) {
      await server.expectOk(
        `/v1/speakers/${voice}/recordings`,
        await demo(`voices/${voice}/${file}`),
      );
    }
  }
  const talk = await loadAudio(await demo('conversation.opus'));
  const clip = encodeWav(await loadAudio(await demo('clips/awb.opus'), { end: 3 }));
  return { server, db, talk, clip };
}

/** The result of some work, and how promptly `/healthz` answered meanwhile. */
export async function whileProbingHealth<Result>(
  server: BenchServer,
  work: Promise<Result>,
): Promise<[Result, Figures]> {
  const waits: number[] = [];
  let isWorking = true;
  async function probe(): Promise<void> {
    while (isWorking) {
      const asked = performance.now();
      await server.expectOk('/healthz');
      waits.push(performance.now() - asked);
      await setTimeout(PROBE_INTERVAL_MS);
    }
  }
  const [result] = await Promise.all([work.finally(() => (isWorking = false)), probe()]);
  waits.sort((a, b) => a - b);
  return [
    result,
    {
      '/healthz median, ms': waits[waits.length >> 1],
      '/healthz slowest, ms': waits[waits.length - 1],
    },
  ];
}

/** `samples` over and over, for `seconds`. */
export function looped(samples: Float32Array, seconds: number): Float32Array {
  const result = new Float32Array(seconds * WORKING_RATE);
  for (let at = 0; at < result.length; at += samples.length) {
    result.set(samples.subarray(0, result.length - at), at);
  }
  return result;
}
