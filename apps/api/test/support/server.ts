import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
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

function targetOf(path: string) {
  try {
    return readlinkSync(path);
  } catch {
    return path;
  }
}

async function launch(flags: string[], env: NodeJS.ProcessEnv, logs: Record<string, unknown>[]) {
  const child = spawn(process.execPath, [MAIN, ...flags], { env });
  const exited = once(child, 'close').then(([code]) => code);
  const printed: string[] = [];
  createInterface(child.stderr).on('line', (line) => {
    if (!line.startsWith('Open ')) console.error(line);
    printed.push(line);
  });
  const lines = createInterface(child.stdout);
  lines.on('line', (line) => {
    if (line.includes('"status":500')) console.error(line);
    logs.push(JSON.parse(line));
  });
  const [line] = await Promise.race([once(lines, 'line'), exited.then(() => [])]);
  if (!line) throw new Error('The server did not start.');
  return { child, exited, printed, url: JSON.parse(line).url as string };
}

/** The built server in a process of its own, on a free loopback port and a new store. */
export async function startServer(flags: string[] = [], key?: string, env: NodeJS.ProcessEnv = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'whospoke-api-'));
  const db = join(folder, 'voices.db');
  const tokenFile = join(folder, 'whospoke/token');
  const logs: Record<string, unknown>[] = [];
  const start = (port: string) =>
    launch(
      ['--port', port, '--db', db, '--threads', '1', ...flags],
      {
        TMPDIR: folder,
        XDG_CONFIG_HOME: folder,
        WHOSPOKE_MODELS: 'none',
        WHOSPOKE_API_KEY: key,
        ...env,
      },
      logs,
    );
  const first = await start('0');
  const { url } = first;
  const token = key ? undefined : readFileSync(tokenFile, 'utf8').trim();
  const authorization = { Authorization: `Bearer ${key ?? token}` };

  const server = {
    ...first,
    folder,
    db,
    logs,
    token,
    tokenFile,
    pageUrl: token ? `${url}/#token=${token}` : url,
    /** What `begin` and `openLive` send unasked: the token, but never a key. */
    headers: token ? authorization : {},
    /** On the same port and store. */
    async restart(signal: NodeJS.Signals = 'SIGTERM') {
      server.child.kill(signal);
      await server.exited;
      Object.assign(server, await start(new URL(url).port));
    },
    fetch: (path: string, init: RequestInit = {}) =>
      fetch(url + path, { headers: authorization, ...init }),
    async call(method: string, path: string, body?: BodyInit) {
      const response = await server.fetch(path, { method, body });
      const text = await response.text();
      return { status: response.status, body: text && JSON.parse(text) };
    },
    /** A request that the test writes and ends itself, with headers that `fetch` would not allow. */
    begin(method: string, path: string, headers: OutgoingHttpHeaders = {}) {
      const outgoing = request(url + path, {
        method,
        headers: { ...server.headers, ...headers },
        agent: false,
      });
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
    /** The uploads that wait in files, which have no names but are still open. */
    spooled() {
      const descriptors = `/proc/${server.child.pid}/fd`;
      const named = readdirSync(folder).map((name) => join(folder, name));
      const open = existsSync(descriptors) ? readdirSync(descriptors) : [];
      return [...named, ...open.map((name) => join(descriptors, name))].filter((path) =>
        targetOf(path).includes('whospoke-upload-'),
      );
    },
    async stop() {
      server.child.kill('SIGKILL');
      await server.exited;
      rmSync(folder, { recursive: true });
    },
  };
  return server;
}

/** A server that lasts as long as the current test. */
export async function serverForTest(...settings: Parameters<typeof startServer>) {
  const server = await startServer(...settings);
  onTestFinished(server.stop);
  return server;
}
