// Who is asking, and what they may do.
import { createHmac, hash, timingSafeEqual } from 'node:crypto';
import { isIP } from 'node:net';
import type { Request, RequestHandler } from 'express';
import { ipKeyGenerator, MemoryStore, type Options } from 'express-rate-limit';
import { HttpError } from '../problems.js';
import { KEY_PROTOCOL_PREFIX } from '../protocol.js';
import type { Settings } from '../settings.js';

/**
 * `full` may do everything, and `recognition` only what plays, lists and keeps nothing. `media` is
 * the page's cookie, which fetches a file whose random id it knows.
 */
export type Access = 'full' | 'recognition' | 'media';

const WINDOW_MS = 60_000;

/** Digests have one length, so comparing them does not give away the key's. */
const digest = (text: string): Buffer => hash('sha256', text, 'buffer');

/** Without the port that some proxies add, which is new for each connection. */
export function clientAddress({ ip = '' }: Request): string {
  return isIP(ip) ? ip : ip.replace(/:\d+$/, '').replace(/^\[(.*)\]$/, '$1');
}

export class Keys {
  private readonly digests: (readonly [Access, Buffer])[];
  private readonly mediaKey: string;
  private readonly wrongKeys = new MemoryStore();
  private readonly maxWrongKeys: number;

  /** `fullKey` is the key in the settings, or else the token. */
  constructor(fullKey: string, { key, recognitionKey, maxWrongKeys }: Settings) {
    this.mediaKey = createHmac('sha256', fullKey).update('media').digest('base64url');
    this.digests = [
      ['full', digest(fullKey)],
      ['media', digest(this.mediaKey)],
    ];
    if (recognitionKey) this.digests.push(['recognition', digest(recognitionKey)]);
    // Nobody guesses a token, and a limit would let any user of the machine shut out its owner.
    this.maxWrongKeys = key || recognitionKey ? maxWrongKeys : Infinity;
    this.wrongKeys.init({ windowMs: WINDOW_MS } as Options);
  }

  /** What a key may do. Refuses a wrong one, and any from an address that keeps guessing. */
  async accessOf(offered: string | undefined, request: Request): Promise<Access> {
    const given = offered === undefined ? undefined : digest(offered);
    const access = given && this.digests.find(([, known]) => timingSafeEqual(given, known))?.[0];
    const isWrong = offered !== undefined && !access;
    // Counted before any await, so that a burst of guesses cannot all pass on one old count.
    const client = ipKeyGenerator(clientAddress(request));
    const record = await (isWrong ? this.wrongKeys.increment(client) : this.wrongKeys.get(client));
    const earlier = (record?.totalHits ?? 0) - Number(isWrong);
    const wait = Math.ceil(((record?.resetTime?.getTime() ?? 0) - Date.now()) / 1000);
    // The right key waits too, or the answer would still tell a good guess from a bad one.
    if (earlier >= this.maxWrongKeys && wait > 0) {
      const message = `Too many wrong keys. Try again in ${wait} s.`;
      const headers = { 'Retry-After': String(wait) };
      throw new HttpError(429, 'too-many-wrong-keys', message, { headers });
    }
    if (!access) throw unauthorized(isWrong ? 'The key is wrong.' : undefined);
    return access;
  }

  readonly authenticate: RequestHandler = async (request, response, next) => {
    response.locals.access = await this.accessOf(offeredKey(request), request);
    next();
  };

  /** With no path of its own it holds for `/v1`, wherever a proxy has put that. */
  cookieFor(request: Request): string {
    const secure = request.secure ? '; Secure' : '';
    return `${cookieName(request)}=${this.mediaKey}; HttpOnly; SameSite=Strict${secure}`;
  }
}

export function requireAccess(granted: Access, needed: Access): void {
  if (granted === 'full' || granted === needed) return;
  if (granted === 'media') throw unauthorized();
  const message = 'This key can only recognise voices. It cannot list, play, save or erase.';
  throw new HttpError(403, 'forbidden', message);
}

function unauthorized(message = 'This needs the key.'): HttpError {
  return new HttpError(401, 'unauthorized', message, {
    headers: { 'WWW-Authenticate': 'Bearer' },
    hint: 'Send WHOSPOKE_API_KEY, or else the token that the server printed, as a bearer token.',
  });
}

/** Browsers share cookies among a host's ports, so two servers need two names. */
function cookieName(request: Request): string {
  return `whospoke${request.get('host')?.match(/:(\d+)$/)?.[1] ?? ''}`;
}

function offeredKey(request: Request): string | undefined {
  const bearer = request.get('authorization')?.match(/^Bearer +(.+)$/i)?.[1];
  if (bearer !== undefined) return bearer;
  const encoded = valueAfter(KEY_PROTOCOL_PREFIX, request.get('sec-websocket-protocol'));
  if (encoded !== undefined) return Buffer.from(encoded, 'base64url').toString();
  return valueAfter(`${cookieName(request)}=`, request.get('cookie'));
}

function valueAfter(prefix: string, header: string | undefined): string | undefined {
  return header
    ?.split(/[,;]/)
    .map((item) => item.trim())
    .find((item) => item.startsWith(prefix))
    ?.slice(prefix.length);
}
