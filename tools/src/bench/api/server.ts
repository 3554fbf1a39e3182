import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const MAIN = fileURLToPath(new URL('../../../../apps/api/dist/main.js', import.meta.url));

/** Ends the server, and so the benchmark, if something hangs. */
const DEADLINE_MS = 20 * 60_000;

export interface BenchServer {
  readonly url: string;
  readonly method: string;
  readonly headers: { readonly Authorization: string };
  /** A POST if there is a body. Resolves to the status. */
  send(path: string, body?: Uint8Array): Promise<number>;
  /** As `send`, but anything other than success is an error. */
  expectOk(path: string, body?: Uint8Array): Promise<void>;
  metric(name: string): Promise<number>;
  stop(): Promise<void>;
}

/** The built API with its default limits, in a process of its own on a free loopback port. */
export async function startServer(db: string): Promise<BenchServer> {
  const key = randomUUID();
  const headers = { Authorization: `Bearer ${key}` };
  const child = spawn(process.execPath, [MAIN, '--port', '0', '--db', db], {
    env: { ...process.env, WHOSPOKE_API_KEY: key },
    stdio: ['ignore', 'pipe', 'inherit'],
    timeout: DEADLINE_MS,
    killSignal: 'SIGKILL',
  });
  const exited = once(child, 'exit');
  const lines = createInterface(child.stdout);
  const [line] = await Promise.race([once(lines, 'line'), exited.then(() => [])]);
  if (!line) throw new Error('The API did not start. Has `npm run build` been run?');
  lines.close();
  child.stdout.resume();

  const { url, method } = JSON.parse(line);
  const agent = new Agent({ keepAlive: true });

  async function exchange(
    path: string,
    body?: Uint8Array,
  ): Promise<[status: number, body: string]> {
    const outgoing = request(url + path, { agent, headers, method: body ? 'POST' : 'GET' }).end(
      body,
    );
    const [response] = await once(outgoing, 'response');
    return [response.statusCode, await text(response)];
  }

  return {
    url,
    method,
    headers,
    send: async (path, body) => (await exchange(path, body))[0],
    async expectOk(path, body): Promise<void> {
      const [status, answer] = await exchange(path, body);
      if (status >= 300) throw new Error(`${path} answered ${answer}`);
    },
    async metric(name): Promise<number> {
      const [, metrics] = await exchange('/metrics');
      return Number(metrics.match(new RegExp(`^${name} (.+)$`, 'm'))?.[1]);
    },
    async stop(): Promise<void> {
      agent.destroy();
      child.kill();
      await exited;
    },
  };
}
