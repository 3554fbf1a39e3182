import { createRequire } from 'node:module';
import { WhospokeError } from '../core/errors.js';

interface Peers {
  bullmq: typeof import('bullmq');
  libsql: typeof import('libsql');
  pg: typeof import('pg');
  piscina: typeof import('piscina');
}

const PURPOSES: Record<keyof Peers, string> = {
  bullmq: 'The job queue',
  libsql: 'A store in a file',
  pg: 'A store in PostgreSQL',
  piscina: 'Work on several threads',
};

/** Loads an optional peer dependency. All are CommonJS, which `require` loads faster. */
export function requirePeer<Name extends keyof Peers>(name: Name): Peers[Name] {
  const require = createRequire(import.meta.url);
  try {
    require.resolve(name);
  } catch (cause) {
    const message = `${PURPOSES[name]} needs the package "${name}". Run: npm install ${name}`;
    throw new WhospokeError('missing-dependency', message, { cause });
  }
  return require(name);
}

/** The file that a thread runs, by its name among the package's `imports`. */
export function threadScript(name: '#worker' | '#network-worker'): string {
  try {
    return createRequire(import.meta.url).resolve(name);
  } catch (cause) {
    const message =
      'Threads cannot start from a bundle. Install @whospoke/pipeline beside it, and mark that ' +
      'package as external.';
    throw new WhospokeError('missing-dependency', message, { cause });
  }
}

/** For work that threads only make faster. */
export function canStartThreads(): boolean {
  try {
    createRequire(threadScript('#worker')).resolve('piscina');
    return true;
  } catch {
    return false;
  }
}
