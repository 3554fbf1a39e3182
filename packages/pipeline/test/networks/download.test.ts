import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { pullModels, resolveModels } from '@whospoke/pipeline/node';
import { beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { fetchPinned } from '../../src/node/models/hub.js';
import { folderWith, freshEnvironment, startProgram } from './support.js';

const BYTES = randomBytes(300_000);
const FILE = {
  kind: 'embedding',
  repository: 'team/model',
  revision: 'abc',
  path: 'onnx/model.onnx',
  bytes: BYTES.length,
  sha256: createHash('sha256').update(BYTES).digest('hex'),
} as const;

let path: string;
beforeEach(() => {
  freshEnvironment();
  path = join(folderWith(), 'embedding.onnx');
});

async function listen(handler?: RequestListener) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, host: `127.0.0.1:${server.address().port}` };
}

/** Starts a hub, and gives the list of the paths that it is asked for. */
async function hub(handler: RequestListener = (_, response) => response.end(BYTES)) {
  const asked: string[] = [];
  const { host } = await listen((request, response) => {
    asked.push(request.url!);
    handler(request, response);
  });
  vi.stubEnv('HF_ENDPOINT', `http://${host}/`);
  return asked;
}

function fetchInAnotherProcess() {
  const module = new URL('../../src/node/models/hub.ts', import.meta.url).href;
  const code = `const { fetchPinned } = await import('${module}');
    console.log(await fetchPinned(...${JSON.stringify([FILE, path])}) ?? 'ok');`;
  return startProgram(code, ['--import=tsx', '--conditions=@whospoke/source']);
}

const isWhole = () => readFileSync(path).equals(BYTES);

it('follows a redirect from the pinned revision, with progress, and only once', async () => {
  const asked = await hub(({ url }, response) =>
    url === '/blob' ? response.end(BYTES) : response.writeHead(302, { location: '/blob' }).end(),
  );
  const onProgress = vi.fn();
  expect(await fetchPinned(FILE, path, { onProgress })).toBeUndefined();
  expect(await fetchPinned(FILE, path)).toBeUndefined();
  expect(asked).toEqual(['/team/model/resolve/abc/onnx/model.onnx', '/blob']);
  expect(isWhole()).toBe(true);
  expect(onProgress.mock.calls[0][0].received).toBeLessThan(FILE.bytes);
  expect(onProgress).toHaveBeenLastCalledWith({
    file: 'embedding.onnx',
    received: FILE.bytes,
    total: FILE.bytes,
    ended: true,
  });
});

it('fetches a damaged file again, even one of the right size and date', async () => {
  await hub();
  await fetchPinned(FILE, path);
  utimesSync(path, 1000, 1000);
  await fetchPinned(FILE, path);
  writeFileSync(path, Buffer.alloc(FILE.bytes));
  utimesSync(path, 1000, 1000);
  await fetchPinned(FILE, path);
  expect(isWhole()).toBe(true);
});

function endless(response, chunk: Buffer) {
  const timer = setInterval(() => response.write(chunk), 10);
  response.on('close', () => clearInterval(timer));
}

it.each<[string, (response) => unknown, RegExp]>([
  ['refuses', (response) => response.writeHead(403).end('No.'), /HTTP 403/],
  ['sends other bytes', (response) => response.end(randomBytes(FILE.bytes)), /SHA-256/],
  ['sends a login page', (response) => response.end('<html>'), /wrong size/],
  ['never stops', (response) => endless(response, BYTES), /wrong size/],
  [
    'hangs up',
    (response) => response.write(BYTES.subarray(9), () => response.destroy()),
    /broke off/,
  ],
  ['never answers', () => {}, /stalled/],
  ['goes silent', (response) => response.write(BYTES.subarray(9)), /stalled/],
  ['trickles', (response) => endless(response, Buffer.alloc(1)), /stalled/],
])('keeps nothing from a hub that %s, and does not ask again', async (_, answer, cause) => {
  const asked = await hub((_, response) => answer(response));
  const stallSeconds = cause.test('stalled') ? 1 : undefined;
  expect(await fetchPinned(FILE, path, { stallSeconds })).toMatch(cause);
  expect(await fetchPinned(FILE, path)).toMatch(cause);
  expect(asked).toHaveLength(1);
  expect(readdirSync(dirname(path))).toEqual([]);
});

it('tries again when told to, on another hub, and after an hour', async () => {
  const refuse: RequestListener = (_, response) => response.writeHead(503).end();
  const first = await hub(refuse);
  await fetchPinned(FILE, path);
  await fetchPinned(FILE, path, { retry: true });
  expect(first).toHaveLength(2);
  const second = await hub(refuse);
  await fetchPinned(FILE, path);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_700_000 });
  await fetchPinned(FILE, path).finally(() => vi.useRealTimers());
  expect(second).toHaveLength(2);
});

it('does not hold a cancellation against the hub', async () => {
  const asked = await hub((_, response) => response[asked.length === 1 ? 'write' : 'end'](BYTES));
  const stop = new AbortController();
  const cancelled = fetchPinned(FILE, path, {
    signal: stop.signal,
    onProgress: () => stop.abort(),
  });
  await expect(cancelled).rejects.toMatchObject({ name: 'AbortError' });
  expect(await fetchPinned(FILE, path)).toBeUndefined();
});

it('downloads once among racing processes', async () => {
  const asked = await hub((_, response) => setTimeout(() => response.end(BYTES), 1500));
  const results = await Promise.all([1, 2, 3].map(() => fetchInAnotherProcess().done));
  expect(results.map(({ output }) => output)).toEqual(['ok\n', 'ok\n', 'ok\n']);
  expect(asked).toHaveLength(1);
});

it('takes over from a process that was killed, and clears what it left', async () => {
  const asked = await hub((_, response) =>
    asked.length === 1 ? killed.child.kill('SIGKILL') : response.end(BYTES),
  );
  const killed = fetchInAnotherProcess();
  await killed.done;
  expect(existsSync(path)).toBe(false);
  writeFileSync(`${path}.1.part`, 'half');
  // As if the lock's eight seconds had passed.
  utimesSync(`${path}.lock`, 1000, 1000);
  expect(await fetchPinned(FILE, path)).toBeUndefined();
  expect(readdirSync(dirname(path))).toEqual(['embedding.onnx']);
});

it('goes through the proxy, unless NO_PROXY names the hub', async () => {
  await hub();
  const { host: hubHost, port } = new URL(process.env.HF_ENDPOINT!);
  const { server, host } = await listen();
  const tunnels: string[] = [];
  server.on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const onward = connect(Number(port), '127.0.0.1').on('error', () => {});
    socket
      .on('error', () => onward.destroy())
      .pipe(onward)
      .pipe(socket);
  });
  vi.stubEnv('HTTP_PROXY', `http://${host}`);
  expect(await fetchPinned(FILE, path)).toBeUndefined();
  expect(tunnels).toEqual([hubHost]);

  // This hub speaks no TLS, so only the tunnel succeeds.
  vi.stubEnv('HTTP_PROXY', undefined);
  vi.stubEnv('HTTPS_PROXY', `http://user:secret@${host}`);
  vi.stubEnv('HF_ENDPOINT', `https://user:secret@${hubHost}`);
  const cause = await fetchPinned(FILE, `${path}2`);
  expect(cause).toContain('cannot be reached');
  expect(cause).not.toContain('secret');
  expect(tunnels).toHaveLength(2);

  vi.stubEnv('HTTP_PROXY', `http://${host}`);
  vi.stubEnv('HF_ENDPOINT', `http://${hubHost}`);
  vi.stubEnv('NO_PROXY', '127.0.0.1');
  expect(await fetchPinned(FILE, `${path}3`)).toBeUndefined();
  expect(tunnels).toHaveLength(2);
});

it('asks for nothing when offline, when set to none, or when given a folder', async () => {
  const asked = await hub();
  expect(await resolveModels({ models: 'none' })).toMatchObject({ disabled: true });
  expect((await resolveModels({ models: folderWith() })).unavailable).toContain('is missing');
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  expect((await resolveModels()).unavailable).toMatch(/HF_HUB_OFFLINE.*--models/);
  expect(await pullModels()).toMatchObject([
    { code: 'models-unavailable' },
    { code: 'models-unavailable' },
  ]);
  expect(asked).toEqual([]);
});

it('asks only for the network that is wanted, and gives the cause and the remedy in one line', async () => {
  const asked = await hub((_, response) => response.writeHead(404).end());
  const { unavailable } = await resolveModels({ kinds: ['segmentation'] });
  expect(unavailable).toMatch(/^The segmentation model .*HTTP 404.*whospoke models pull.*\.$/);
  expect(asked).toEqual([expect.stringContaining('pyannote-segmentation-3.0/resolve/733a93b6')]);
});

it('downloads nothing that it could not keep', async () => {
  const asked = await hub();
  vi.stubEnv('WHOSPOKE_CACHE', join(folderWith({ file: '' }), 'file'));
  expect((await resolveModels()).unavailable).toMatch(/cannot be written.*WHOSPOKE_CACHE/);
  expect(asked).toEqual([]);
});
