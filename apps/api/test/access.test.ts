import { spawn, spawnSync } from 'node:child_process';
import { chmodSync, closeSync, openSync, readFileSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { demo } from './support/audio.js';
import { openLive } from './support/live.js';
import { MAIN, PATIENTLY, serverForTest, startServer, type Server } from './support/server.js';

const KEY = 'a test key/+?>';

const keyProtocols = (key: string) => [
  `whospoke.key.${Buffer.from(key).toString('base64url')}`,
  'whospoke',
];

function ask(server: Server, method: string, path: string, headers = {}) {
  const { outgoing, answer } = server.begin(method, path, headers);
  outgoing.end();
  return answer;
}

describe('without a key', () => {
  let server: Server;
  beforeAll(async () => (server = await startServer()).stop);
  beforeAll(() => server.enroll('awb'));

  test('it needs the token that it prints, which is private, lasting and not logged', async () => {
    for (let i = 0; i < 12; i++) {
      expect(
        (await ask(server, 'GET', '/v1/speakers', { Authorization: 'Bearer no' })).status,
      ).toBe(401);
    }
    expect((await fetch(`${server.url}/v1/speakers`)).status).toBe(401);
    await server.restart();
    await expect.poll(() => server.printed, PATIENTLY).toEqual([`Open ${server.pageUrl}`]);
    expect((await server.call('GET', '/v1/speakers')).status).toBe(200);
    expect(statSync(server.tokenFile).mode & 0o777).toBe(0o600);
    expect(JSON.stringify(server.logs)).not.toContain(server.token);
  });

  test('standard error that goes to a file does not get the token', async () => {
    const path = join(server.folder, 'errors.log');
    const file = openSync(path, 'w');
    const flags = ['--port', '0', '--db', server.db, '--token-file', server.tokenFile];
    const child = spawn(process.execPath, [MAIN, ...flags], {
      env: { WHOSPOKE_MODELS: 'none' },
      stdio: ['ignore', file, file],
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    closeSync(file);
    await expect.poll(() => readFileSync(path, 'utf8'), PATIENTLY).toContain(server.tokenFile);
    expect(readFileSync(path, 'utf8')).not.toContain(server.token);
  });

  test('it does not start on a token that others could have read', () => {
    chmodSync(server.tokenFile, 0o644);
    onTestFinished(() => chmodSync(server.tokenFile, 0o600));
    const flags = ['--port', '0', '--db', server.db, '--token-file', server.tokenFile];
    const { status, stderr } = spawnSync(process.execPath, [MAIN, ...flags], {
      env: {},
      encoding: 'utf8',
      ...PATIENTLY,
    });
    expect([status, stderr]).toEqual([2, expect.stringContaining('open to other users')]);
  });

  test("the page's cookie plays a recording, and does nothing else", async () => {
    const cookie = (await server.fetch('/v1/session', { method: 'POST' })).headers.get(
      'set-cookie',
    )!;
    expect(cookie).toMatch(/HttpOnly; SameSite=Strict/);
    expect(cookie).not.toContain(server.token);
    const [{ id }] = (await server.call('GET', '/v1/speakers/awb')).body.recordings;
    const statusOf = async (method: string, path: string) =>
      (await server.fetch(path, { method, headers: { Cookie: `a=b; ${cookie.split(';')[0]}` } }))
        .status;
    expect(await statusOf('GET', `/v1/speakers/awb/recordings/${id}`)).toBe(200);
    expect(await statusOf('DELETE', `/v1/speakers/awb/recordings/${id}`)).toBe(401);
    expect(await statusOf('GET', '/v1/conversations')).toBe(401);
  });

  test('it listens on loopback', () => {
    expect(new URL(server.url).hostname).toBe('127.0.0.1');
  });

  test.each([undefined, '', ' '])('it does not start on other addresses (key: %j)', (key) => {
    const flags = ['--host', '0.0.0.0', '--port', '0', '--db', server.db];
    const { status, stderr } = spawnSync(process.execPath, [MAIN, ...flags], {
      env: { WHOSPOKE_API_KEY: key },
      encoding: 'utf8',
      ...PATIENTLY,
    });
    expect(status).toBe(2);
    expect(stderr).toContain('set WHOSPOKE_API_KEY');
  });

  test.each(['localhost:1234', 'LOCALHOST', '[::1]:1234'])(
    'the host %s is its own',
    async (Host) => {
      const Origin = `http://${Host.toLowerCase()}`;
      expect((await ask(server, 'GET', '/v1/speakers', { Host, Origin })).status).toBe(200);
    },
  );

  test.each(['other.example', 'localhost.other.example', '127.0.0.1.other.example:80'])(
    'the host %s is refused',
    async (Host) => {
      expect(await ask(server, 'GET', '/v1/speakers', { Host })).toMatchObject({
        status: 403,
        body: { code: 'forbidden-host' },
      });
      await expect(openLive(server, '', { headers: { Host } })).rejects.toThrow('403');
    },
  );

  test.each(['https://other.example', 'http://127.0.0.1:1', 'null'])(
    'a page from %s can neither read nor change anything',
    async (Origin) => {
      for (const method of ['GET', 'DELETE', 'OPTIONS']) {
        const answer = await ask(server, method, '/v1/speakers/awb', { Origin });
        expect(answer).toMatchObject({ status: 403, body: { code: 'forbidden-origin' } });
        expect(answer.headers).not.toHaveProperty('access-control-allow-origin');
      }
      await expect(openLive(server, '', { origin: Origin })).rejects.toThrow('403');
      expect((await server.call('GET', '/v1/speakers/awb')).status).toBe(200);
    },
  );

  test('another site may link to the page, but may not frame it or embed a route', async () => {
    const headers = { 'Sec-Fetch-Site': 'cross-site' };
    expect((await ask(server, 'GET', '/v1/speakers/awb', headers)).status).toBe(403);
    const page = await server.fetch('/', { headers });
    expect(page.status).toBe(200);
    expect(page.headers.get('content-security-policy')).toContain("frame-ancestors 'none'");
  });
});

describe('with a key', () => {
  let server: Server;
  beforeAll(async () => (server = await startServer(['--max-wrong-keys', '100'], KEY)).stop);
  beforeAll(() => server.enroll('awb'));

  test('every documented route needs it, but health and one that asks later', async () => {
    const { paths } = (await server.call('GET', '/openapi.json')).body;
    const open = [];
    for (const [path, methods] of Object.entries<object>(paths)) {
      for (const method of Object.keys(methods)) {
        const { status } = await ask(server, method, path.replace(/{\w+}/g, 'awb'));
        if (status !== 401) open.push(path);
      }
    }
    expect(open).toEqual(['/healthz', '/readyz', '/v1/twilio']);
  });

  test("the page's own files do not", async () => {
    const page = await (await fetch(server.url)).text();
    const [, script] = page.match(/src="\.(\/assets\/[^"]+)"/) ?? [];
    expect((await fetch(server.url + script)).status).toBe(200);
  });

  test.each([KEY.slice(0, -1), `${KEY}x`, KEY.toUpperCase()])('%s is wrong', async (key) => {
    const answer = await ask(server, 'GET', '/v1/speakers', { Authorization: `Bearer ${key}` });
    expect(answer).toMatchObject({ status: 401, headers: { 'www-authenticate': 'Bearer' } });
    await expect(openLive(server, '', { protocols: keyProtocols(key) })).rejects.toThrow('401');
  });

  test("it works under a proxy's host name", async () => {
    const headers = {
      Host: 'voices.example',
      Origin: 'https://voices.example',
      Authorization: `Bearer ${KEY}`,
    };
    expect((await ask(server, 'GET', '/v1/speakers', headers)).status).toBe(200);
  });

  test('the WebSocket takes it as a header or a subprotocol, and does not echo it', async () => {
    await expect(openLive(server)).rejects.toThrow('401');
    const program = await openLive(server, '', { headers: { Authorization: `Bearer ${KEY}` } });
    const browser = await openLive(server, '', { protocols: keyProtocols(KEY) });
    expect(browser.socket.protocol).toBe('whospoke');
    expect([await program.end(), await browser.end()]).toEqual([1000, 1000]);
  });

  test('it is not accepted in a URL', async () => {
    const query = `?${new URLSearchParams({ key: KEY, access_token: KEY })}`;
    expect((await ask(server, 'GET', `/v1/speakers${query}`)).status).toBe(401);
    await expect(openLive(server, query)).rejects.toThrow('401');
  });

  test('after all that, the log holds neither the key nor a name', async () => {
    await server.fetch('/metrics');
    await expect
      .poll(() => server.logs.at(-1), PATIENTLY)
      .toMatchObject({ route: '/metrics', status: 200 });
    expect(server.logs).toContainEqual(
      expect.objectContaining({ route: '/v1/speakers/:name/recordings', status: 201 }),
    );
    expect(JSON.stringify(server.logs)).not.toMatch(/test.key|whospoke\.key|awb|Opus/i);
  });
});

test('the recognition key opens only the routes that recognise, and saves nothing', async () => {
  const server = await serverForTest([], KEY, { WHOSPOKE_RECOGNITION_KEY: 'lesser' });
  await server.enroll('awb');
  const headers = { Authorization: 'Bearer lesser' };
  const { paths } = (await server.call('GET', '/openapi.json')).body;
  const allowed = [];
  for (const [path, methods] of Object.entries<object>(paths)) {
    for (const method of Object.keys(methods)) {
      const response = await server.fetch(path.replace(/{\w+}/g, 'awb'), {
        method: method.toUpperCase(),
        headers,
      });
      await response.body?.cancel();
      if (response.status !== 403) allowed.push(path);
    }
  }
  const recognizing = [
    'identify',
    'verify/{name}',
    'track',
    'diarize',
    'compare',
    'live',
    'twilio',
    'twilio/{callSid}/events',
    'capabilities',
  ];
  expect(new Set(allowed)).toEqual(
    new Set([
      ...recognizing.map((route) => `/v1/${route}`),
      '/openapi.json',
      '/healthz',
      '/readyz',
    ]),
  );
  const body = demo('clips/awb.opus');
  expect((await server.fetch('/v1/identify', { method: 'POST', headers, body })).status).toBe(200);
  await expect(openLive(server, '?save=true', { headers })).rejects.toThrow('403');
});

describe('wrong keys', () => {
  const attempt = (server: Server, key: string, headers = {}) =>
    ask(server, 'GET', '/v1/speakers', { Authorization: `Bearer ${key}`, ...headers });

  test('too many shut the address out, whatever it sends or claims to be', async () => {
    const server = await serverForTest(['--max-wrong-keys', '2'], KEY);
    for (let i = 0; i < 3; i++) expect((await ask(server, 'GET', '/v1/speakers')).status).toBe(401);
    expect((await attempt(server, 'wrong')).status).toBe(401);
    await expect(openLive(server, '', { protocols: keyProtocols('wrong') })).rejects.toThrow('401');

    const refusal = await attempt(server, KEY, { 'X-Forwarded-For': '192.0.2.1' });
    expect(refusal.status).toBe(429);
    expect(Number(refusal.headers['retry-after'])).toBeGreaterThan(0);
    await expect(openLive(server, '', { protocols: keyProtocols(KEY) })).rejects.toThrow('429');
    expect((await ask(server, 'GET', '/healthz')).status).toBe(200);
  });

  test('a burst on one connection is counted in full', async () => {
    const server = await serverForTest(['--max-wrong-keys', '2'], KEY);
    const { hostname, port } = new URL(server.url);
    const get = (key: string, connection = 'keep-alive') =>
      `GET /v1/speakers HTTP/1.1\r\nHost: localhost\r\nConnection: ${connection}\r\nAuthorization: Bearer ${key}\r\n\r\n`;
    const socket = connect(Number(port), hostname);
    socket.write(get('wrong').repeat(3) + get(KEY, 'close'));
    const statuses = (await text(socket)).match(/(?<=HTTP\/1.1 )\d+/g);
    expect(statuses?.slice(2)).toEqual(['429', '429']);
  });

  test.each(['192.0.2.1', '[2001:db8::1]'])(
    "a proxy's %s counts as one, whatever its port",
    async (host) => {
      const server = await serverForTest(['--max-wrong-keys', '1', '--proxies', '1'], KEY);
      await attempt(server, 'wrong', { 'X-Forwarded-For': `${host}:50001` });
      expect((await attempt(server, KEY, { 'X-Forwarded-For': `${host}:50002` })).status).toBe(429);
    },
  );

  test("behind a proxy, one client's do not shut out another", async () => {
    const server = await serverForTest(['--max-wrong-keys', '1', '--proxies', '1'], KEY);
    await attempt(server, 'wrong', { 'X-Forwarded-For': '192.0.2.1' });
    expect((await attempt(server, KEY, { 'X-Forwarded-For': '192.0.2.1' })).status).toBe(429);
    expect((await attempt(server, KEY, { 'X-Forwarded-For': '192.0.2.2' })).status).toBe(200);
  });
});
