import { encodeWav, WORKING_RATE } from '@whospoke/pipeline';
import { runBatch } from '@whospoke/pipeline/node';
import { postRepeatedly } from './repeat.js';
import type { Figures, Workload } from './workload.js';

const WARM_UP_CLIPS = 1000;
const TIMED_CLIPS = 3000;
const [MEMORY_REQUESTS, MEMORY_STEP] = [40_000, 5000];
const FLOOD_REQUESTS = 500;

function identifyMany({ server, clip }: Workload, count: number): Promise<void> {
  return postRepeatedly(server, '/v1/identify', clip, count);
}

const cpuMs = ({ user, system } = process.cpuUsage()): number => (user + system) / 1000;

/** A batch on all cores, timed from when its threads are warm. */
async function timeLibrary({ db, clip }: Workload): Promise<{ ms: number; cpuMs: number }> {
  const jobs = Array(WARM_UP_CLIPS + TIMED_CLIPS).fill({ kind: 'identify', audio: clip });
  const marks: { ms: number; cpuMs: number }[] = [];
  let done = 0;
  for await (const outcome of runBatch(jobs, { db })) {
    if (!outcome.ok) throw new Error(outcome.error.message);
    if (++done === WARM_UP_CLIPS || done === jobs.length) {
      marks.push({ ms: performance.now(), cpuMs: cpuMs() });
    }
  }
  const [start, end] = marks;
  return { ms: end.ms - start.ms, cpuMs: end.cpuMs - start.cpuMs };
}

/** The rate of 3 s clips against the library's. */
export async function measureClips(workload: Workload): Promise<Figures> {
  const { server } = workload;
  const library = await timeLibrary(workload);
  await identifyMany(workload, WARM_UP_CLIPS);

  const cpuBefore = await server.metric('process_cpu_seconds_total');
  const start = performance.now();
  await identifyMany(workload, TIMED_CLIPS);
  const ms = performance.now() - start;
  const cpuSeconds = (await server.metric('process_cpu_seconds_total')) - cpuBefore;
  return {
    'library, clips/s': (1000 * TIMED_CLIPS) / library.ms,
    'HTTP, clips/s': (1000 * TIMED_CLIPS) / ms,
    'HTTP against library, %': (100 * library.ms) / ms,
    'library, CPU ms per clip': library.cpuMs / TIMED_CLIPS,
    'server, CPU ms per clip': (1000 * cpuSeconds) / TIMED_CLIPS,
  };
}

/** With `ubm`, which is quickest: a leak is more likely in the server than in a network. */
export async function measureMemory({ server, clip }: Workload): Promise<Figures> {
  const figures: Figures = {};
  for (let sent = MEMORY_STEP; sent <= MEMORY_REQUESTS; sent += MEMORY_STEP) {
    await postRepeatedly(server, '/v1/identify?method=ubm', clip, MEMORY_STEP);
    const bytes = await server.metric('process_resident_memory_bytes');
    figures[`MB after ${sent} requests`] = bytes / 1e6;
  }
  return figures;
}

/** Far more uploads at once than the server admits, and then a normal load. */
export async function measureOverload(workload: Workload): Promise<Figures> {
  const { server, talk } = workload;
  const recording = encodeWav(talk.subarray(0, 10 * WORKING_RATE));
  const statuses = await Promise.all(
    Array.from({ length: FLOOD_REQUESTS }, () => server.send('/v1/diarize', recording)),
  );
  const count = (status: number): number => statuses.filter((other) => other === status).length;
  await identifyMany(workload, FLOOD_REQUESTS);
  return {
    'sent at once': FLOOD_REQUESTS,
    'answered 200': count(200),
    'answered 503': count(503),
    'served afterwards, with no refusal': FLOOD_REQUESTS,
  };
}
