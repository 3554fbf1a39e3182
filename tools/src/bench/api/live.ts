import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { WORKING_RATE, type TrackEvent } from '@whospoke/pipeline';
import { WebSocket } from 'ws';
import type { BenchServer } from './server.js';
import { looped, whileProbingHealth, type Figures, type Workload } from './workload.js';

const STREAMS = 25;
const SECONDS = 60;
const WARM_UP_SECONDS = 4;
const CHUNK_SECONDS = 0.1;

interface Lags {
  /** From when each turn began in real time to the news of it, the tracker's own delay included. */
  readonly turns: number[];
  /** From the end of the audio to the summary: whatever backlog had built up. */
  readonly summary: number;
}

/** Sends audio at the pace of a microphone. Lags are in seconds. */
async function stream({ url, headers }: BenchServer, samples: Float32Array): Promise<Lags> {
  const socket = new WebSocket(`${url}/v1/live?encoding=f32le`, { headers });
  await once(socket, 'open');
  const closed = once(socket, 'close');
  const start = performance.now();
  const clock = (): number => (performance.now() - start) / 1000;
  const turns: number[] = [];
  let summary: number | undefined;
  socket.on('message', (data) => {
    const event: TrackEvent = JSON.parse(String(data));
    if (event.type === 'start') turns.push(clock() - event.start);
    if (event.type === 'summary') summary = clock() - event.duration;
  });

  const size = CHUNK_SECONDS * WORKING_RATE;
  for (let end = size; end <= samples.length; end += size) {
    await setTimeout(Math.max(0, 1000 * (end / WORKING_RATE - clock())));
    socket.send(samples.subarray(end - size, end));
  }
  socket.send(JSON.stringify({ type: 'end' }));
  await closed;
  if (summary === undefined) throw new Error('A live stream ended without its summary.');
  return { turns, summary };
}

export async function measureLive({ server, talk }: Workload): Promise<Figures> {
  const samples = looped(talk, SECONDS);
  await stream(server, looped(talk, WARM_UP_SECONDS));
  const cpuBefore = await server.metric('process_cpu_seconds_total');
  // Real streams do not begin in step.
  const streams = Array.from({ length: STREAMS }, (_, i) =>
    setTimeout((1000 * i) / STREAMS).then(() => stream(server, samples)),
  );
  const [lags, health] = await whileProbingHealth(server, Promise.all(streams));
  const cpuSeconds = (await server.metric('process_cpu_seconds_total')) - cpuBefore;
  return {
    streams: STREAMS,
    'each, s': SECONDS,
    'latest news of a turn, s': Math.max(...lags.flatMap(({ turns }) => turns)),
    'latest summary, s': Math.max(...lags.map(({ summary }) => summary)),
    'server, % of one core': (100 * cpuSeconds) / SECONDS,
    ...health,
  };
}
