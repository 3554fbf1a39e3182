// The key of a server that was given none. It keeps out the machine's other users.
import { randomBytes } from 'node:crypto';
import { fstatSync } from 'node:fs';
import { link, open, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { describeError, WhospokeError } from '@whospoke/pipeline';
import { makeFolder } from '@whospoke/pipeline/node';
import type { Settings } from '../settings.js';

const TOKEN = /^[\w-]{32,}$/;

export function tokenFileOf({ tokenFile }: Settings): string {
  return (
    tokenFile ??
    join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'whospoke', 'token')
  );
}

/** Reads the token, and makes it first if there is none. */
export async function loadToken(path: string): Promise<string> {
  try {
    return await readToken(path).catch(async (error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw error;
      await createToken(path);
      return readToken(path);
    });
  } catch (cause) {
    const remedy = 'Name another with --token-file, or set WHOSPOKE_API_KEY.';
    const message = `The token's file ${path} cannot be used: ${describeError(cause).message}. ${remedy}`;
    throw new WhospokeError('invalid-argument', message, { cause });
  }
}

async function readToken(path: string): Promise<string> {
  const file = await open(path);
  try {
    const { uid, mode } = await file.stat();
    const token = (await file.readFile('utf8')).trim();
    // Windows has neither owners' ids nor modes. There the user's own folder keeps others out.
    if (process.getuid && (uid !== process.getuid() || mode & 0o077)) {
      throw new Error('it is open to other users, so delete it to get a new token');
    }
    if (!TOKEN.test(token)) throw new Error('it does not hold a token');
    return token;
  } finally {
    await file.close();
  }
}

/** A link appears whole, and replaces nothing, so servers that start together agree. */
async function createToken(path: string): Promise<void> {
  const draft = `${path}.${process.pid}`;
  makeFolder(dirname(path));
  await writeFile(draft, `${randomBytes(32).toString('hex')}\n`, {
    mode: 0o600,
    flag: 'wx',
    flush: true,
  });
  await link(draft, path)
    .catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'EEXIST') throw error;
    })
    .finally(() => rm(draft));
}

/** Says where the page is. Standard error that goes to a file or a journal is a log too. */
export function printInvitation(url: string, token: string, path: string): void {
  const output = fstatSync(process.stderr.fd);
  const isLog = output.isFile() || process.env.JOURNAL_STREAM === `${output.dev}:${output.ino}`;
  console.error(
    isLog ? `Open ${url}/#token=TOKEN, with the token in ${path}` : `Open ${url}/#token=${token}`,
  );
}
