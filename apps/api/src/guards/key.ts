import { hash, timingSafeEqual } from 'node:crypto';
import type { Request, RequestHandler } from 'express';
import { ipKeyGenerator, MemoryStore, type Options } from 'express-rate-limit';
import { HttpError } from '../problems.js';
import { KEY_PROTOCOL_PREFIX } from '../protocol.js';

const WINDOW_MS = 60_000;

/** Digests have one length, so comparing them does not give away the key's. */
const digest = (text: string): Buffer => hash('sha256', text, 'buffer');

/** Lets through only requests with the key, and none from an address that keeps guessing. */
export function requireKey(key: string, maxWrongKeys: number): RequestHandler {
  const expected = digest(key);
  const wrongKeys = new MemoryStore();
  wrongKeys.init({ windowMs: WINDOW_MS } as Options);

  return async (request, _response, next) => {
    const offered = offeredKey(request);
    const isWrong = offered !== undefined && !timingSafeEqual(digest(offered), expected);
    // Counted before any await, so that a burst of guesses cannot all pass on one old count.
    const client = ipKeyGenerator(request.ip ?? '');
    const record = await (isWrong ? wrongKeys.increment(client) : wrongKeys.get(client));
    const earlier = (record?.totalHits ?? 0) - Number(isWrong);
    const wait = Math.ceil(((record?.resetTime?.getTime() ?? 0) - Date.now()) / 1000);
    // The right key waits too, or the answer would still tell a good guess from a bad one.
    if (earlier >= maxWrongKeys && wait > 0) {
      const message = `Too many wrong keys. Try again in ${wait} s.`;
      throw new HttpError(429, 'too-many-wrong-keys', message, { 'Retry-After': String(wait) });
    }
    if (offered === undefined) throw unauthorized('Send the key as a bearer token.');
    if (isWrong) throw unauthorized('The key is wrong.');
    next();
  };
}

function unauthorized(message: string): HttpError {
  return new HttpError(401, 'unauthorized', message, { 'WWW-Authenticate': 'Bearer' });
}

function offeredKey(request: Request): string | undefined {
  const bearer = request.get('authorization')?.match(/^Bearer +(.+)$/i)?.[1];
  if (bearer !== undefined) return bearer;
  const encoded = request
    .get('sec-websocket-protocol')
    ?.split(/ *, */)
    .find((protocol) => protocol.startsWith(KEY_PROTOCOL_PREFIX))
    ?.slice(KEY_PROTOCOL_PREFIX.length);
  return encoded && Buffer.from(encoded, 'base64url').toString();
}
