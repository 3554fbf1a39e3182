import { WhospokeError } from '../core/errors.js';

/**
 * Whether a store is named by a URL, and not by a path.
 *
 * @internal
 */
export function isPostgresUrl(db: string): boolean {
  return /^postgres(ql)?:\/\//i.test(db);
}

/** Whether a password with "/", "?" or "#" in it may have spilt into other parts of a URL. */
export function isAmbiguous(url: string): boolean {
  const parts = URL.parse(url);
  return !parts || `${parts.pathname}${parts.search}${parts.hash}`.includes('@');
}

/** A store's path or URL, safe to print: a URL loses its user, password and query. */
export function describeStore(db: string): string {
  if (!db.includes('://')) return db;
  if (isAmbiguous(db)) return `${db.split(':')[0]}://…`;
  const { protocol, host, pathname } = new URL(db);
  return `${protocol}//${host}${pathname}`;
}

/** Keeps a mistyped URL, password and all, from becoming the name of a file. */
export function checkStorePath(db: string): void {
  if (db === '' || db.includes('://')) {
    throw new WhospokeError('invalid-argument', 'A store is a file path or a postgres:// URL.');
  }
}
