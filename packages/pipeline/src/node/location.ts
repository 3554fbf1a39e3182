import { WhospokeError } from '../errors.js';

export function isPostgresUrl(db: string): boolean {
  return /^postgres(ql)?:\/\//i.test(db);
}

/** A store's path or URL, safe to print: a URL loses its user, password and query. */
export function describeStore(db: string): string {
  if (!/^[\w+:]+:\/\//.test(db)) return db;
  const url = URL.parse(db);
  // A stray "@" means that a password with "/", "?" or "#" in it has spilt into other parts.
  if (!url || `${url.pathname}${url.search}${url.hash}`.includes('@'))
    return `${db.split(':')[0]}://…`;
  return `${url.protocol}//${url.host}${url.pathname}`;
}

/** Keeps a mistyped URL, password and all, from becoming the name of a file. */
export function checkStorePath(db: string): void {
  if (db === '' || db.includes('://')) {
    throw new WhospokeError('invalid-argument', 'A store is a file path or a postgres:// URL.');
  }
}
