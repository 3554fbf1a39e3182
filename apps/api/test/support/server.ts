import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { request, type OutgoingHttpHeaders } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { demo } from './audio.js';

export const MAIN = fileURLToPath(new URL('../../dist/main.js', import.meta.url));

/** For `expect.poll`, on a machine that may be busy. */
export const PATIENTLY = { timeout: 60_000 };

export type Server = Awaited<ReturnType<typeof startServer>>;

/** The built server in a process of its own, on a free loopback port and a new store. */
export async function startServer(flags: string[] = [], key?: string) {
  const folder = mkdtempSync(join(tmpdir(), 'whospoke-api-'));
  const db = join(folder, 'voices.db');
  const child = spawn(
    process.execPath,
    [MAIN, '--port', '0', '--db', db, '--threads', '1', ...flags],
    {
      env: { TMPDIR: folder, WHOSPOKE_API_KEY: key },
      stdio: ['ignore', 'pipe', 'inherit'],
    },
  );
  const exited = once(child, 'close').then(([code]) => code);
  const lines = createInterface(child.stdout);
  const logs: Record<string, unknown>[] = [];
  lines.on('line', (line) => {
    if (line.includes('"status":500')) console.error(line);
    logs.push(JSON.parse(line));
  });
  await Promise.race([once(lines, 'line'), exited]);
  if (logs.length === 0) throw new Error('The server did not start.');
  const url = logs[0].url as string;
  const authorization: Record<string, string> = key ? { Authorization: `Bearer ${key}` } : {};

  const server = {
    url,
    db,
    child,
    exited,
    logs,
    fetch: (path: string, init: RequestInit = {}) =>
      fetch(url + path, { headers: authorization, ...init }),
    async call(method: string, path: string, body?: BodyInit) {
      const response = await server.fetch(path, { method, body });
      const text = await response.text();
      return { status: response.status, body: text && JSON.parse(text) };
    },
    /** A request that the test writes and ends itself, with headers that `fetch` would not allow. */
    begin(method: string, path: string, headers: OutgoingHttpHeaders = {}) {
      const outgoing = request(url + path, { method, headers, agent: false });
      const answer = once(outgoing, 'response').then(async ([response]) => ({
        status: response.statusCode,
        headers: response.headers,
        body: await json(response),
      }));
      // Tests hang up on purpose.
      answer.catch(() => {});
      outgoing.on('error', () => {}).flushHeaders();
      return { outgoing, answer };
    },
    async metric(name: string) {
      const text = await (await server.fetch('/metrics')).text();
      const line = text.split('\n').find((line) => line.startsWith(`${name} `));
      return Number(line?.slice(name.length));
    },
    async enroll(name: string, voice = name) {
      const form = new FormData();
      for (const file of ['1.opus', '2.opus']) {
        form.append('audio', new Blob([demo(`voices/${voice}/${file}`)]), file);
      }
      const { status, body } = await server.call(
        'POST',
        `/v1/speakers/${encodeURIComponent(name)}/recordings?force=${name !== voice}`,
        form,
      );
      if (status !== 201) throw new Error(body.detail);
    },
    spooled: () =>
      readdirSync(folder)
        .filter((name) => name.startsWith('whospoke-upload-'))
        .map((name) => join(folder, name)),
    async stop() {
      child.kill('SIGKILL');
      await exited;
      rmSync(folder, { recursive: true });
    },
  };
  return server;
}

/** A server that lasts as long as the current test. */
export async function serverForTest(flags?: string[], key?: string) {
  const server = await startServer(flags, key);
  onTestFinished(server.stop);
  return server;
}
