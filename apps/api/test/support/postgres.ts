import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const output = (program: string, ...flags: string[]) =>
  execFileSync(program, flags, { encoding: 'utf8' }).trim();

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** A cluster that the test may stop and start, from the installation that `pg_config` names. */
export async function startCluster() {
  const folder = mkdtempSync(join(tmpdir(), 'whospoke-postgres-'));
  // PostgreSQL refuses to run as root.
  const account =
    process.getuid?.() === 0
      ? { uid: Number(output('id', '-u', 'postgres')), gid: Number(output('id', '-g', 'postgres')) }
      : undefined;
  if (account) chownSync(folder, account.uid, account.gid);
  const control = (...flags: string[]) =>
    execFileSync(join(output('pg_config', '--bindir'), 'pg_ctl'), ['-D', 'data', ...flags], {
      cwd: folder,
      stdio: 'pipe',
      ...account,
    });

  const port = await freePort();
  const start = () =>
    control('start', '-l', 'log', '-o', `-h 127.0.0.1 -p ${port} -k ${folder} -F`);
  const stop = () => control('stop', '-m', 'fast');
  control('initdb', '-o', '--auth=trust --username=whospoke --encoding=UTF8 --no-sync');
  start();
  return {
    url: `postgres://whospoke@127.0.0.1:${port}/postgres`,
    start,
    stop,
    folder,
    account,
    /** Signals this cluster's server and each of its children. */
    signal(signal: NodeJS.Signals) {
      const pid = parseInt(readFileSync(join(folder, 'data/postmaster.pid'), 'utf8'));
      process.kill(pid, signal);
      for (const child of output('pgrep', '-P', String(pid)).split('\n')) {
        // A child may have ended since it was listed.
        spawnSync('kill', ['-s', signal.slice('SIG'.length), child]);
      }
    },
    remove() {
      stop();
      rmSync(folder, { recursive: true });
    },
  };
}
