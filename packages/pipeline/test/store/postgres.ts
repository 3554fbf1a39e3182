import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import pg from 'pg';
import { afterAll, onTestFinished } from 'vitest';

export async function query(url: string, sql: string) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

/** Returns a maker of empty databases, which are dropped when the tests end. */
export function scratchDatabases() {
  const server = process.env.WHOSPOKE_TEST_POSTGRES;
  if (!server) {
    throw new Error('Set WHOSPOKE_TEST_POSTGRES to a server on which tests may create databases.');
  }
  const names: string[] = [];
  afterAll(() =>
    Promise.all(names.map((name) => query(server, `drop database ${name} with (force)`))),
  );
  return async () => {
    const name = `whospoke_test_${randomBytes(6).toString('hex')}`;
    await query(server, `create database ${name}`);
    names.push(name);
    return Object.assign(new URL(server), { pathname: name }).href;
  };
}

/** The same database behind a relay that can be cut, as other tests share the server itself. */
export async function behindSwitch(url: string) {
  const target = new URL(url);
  const sockets = new Set<Socket>();
  let isOn = true;
  const relay = createServer((client) => {
    if (!isOn) return void client.destroy();
    const server = connect(Number(target.port || 5432), target.hostname);
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      sockets.add(from.on('error', () => to.destroy()));
      from.pipe(to);
    }
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  const turn = (on: boolean) => {
    isOn = on;
    if (!on) for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => (turn(false), void relay.close()));
  const host = `127.0.0.1:${(relay.address() as AddressInfo).port}`;
  return { url: Object.assign(new URL(url), { host }).href, turn };
}

/** Every row of every table, as text. */
export async function dump(url: string): Promise<string> {
  const tables = await query(
    url,
    `select schemaname || '.' || tablename as name from pg_tables
    where schemaname not in ('pg_catalog', 'information_schema')`,
  );
  const rows = await query(
    url,
    tables.map(({ name }) => `select t::text as row from ${name} t`).join(' union all '),
  );
  return rows.map(({ row }) => row).join('\n');
}
