import { connect } from 'node:net';
import type { BenchServer } from './server.js';

const CONNECTIONS = 16;

/**
 * Posts one body `count` times, and rejects unless every answer is 200. It writes to bare
 * sockets, as Node's HTTP client would take much of the cores that the server is measured on.
 */
export async function postRepeatedly(
  server: BenchServer,
  path: string,
  body: Uint8Array,
  count: number,
): Promise<void> {
  const url = new URL(path, server.url);
  const head = `POST ${path} HTTP/1.1\r\nHost: ${url.host}\r\nAuthorization: ${server.headers.Authorization}\r\nContent-Length: ${body.length}\r\n\r\n`;
  const request = Buffer.concat([Buffer.from(head), body]);
  let unsent = count;

  const keepAsking = (): Promise<void> =>
    new Promise((resolve, reject) => {
      const socket = connect({ host: url.hostname, port: Number(url.port), noDelay: true });
      let answer = '';
      function ask(): void {
        answer = '';
        if (unsent-- > 0) socket.write(request);
        else socket.end(resolve);
      }
      socket.setEncoding('utf8').on('connect', ask).on('error', reject);
      socket.on('close', () => reject(new Error('The server closed a connection.')));
      socket.on('data', (text) => {
        answer += text;
        const [headers, content] = answer.split('\r\n\r\n');
        const length = Number(headers.match(/^content-length: (\d+)/im)?.[1]);
        if (content === undefined || Buffer.byteLength(content) < length) return;
        if (headers.startsWith('HTTP/1.1 200')) ask();
        else socket.destroy(new Error(`${url.pathname} answered ${content}`));
      });
    });
  await Promise.all(Array.from({ length: CONNECTIONS }, keepAsking));
}
