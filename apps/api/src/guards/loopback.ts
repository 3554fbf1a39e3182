import { isIPv4 } from 'node:net';
import type { Request, RequestHandler } from 'express';
import { HttpError } from '../problems.js';

export function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || (isIPv4(host) && host.startsWith('127.'));
}

/** For a server that only its own machine is to use: keeps out the browser's other websites. */
export const refuseOtherSites: RequestHandler = (request, _response, next) => {
  // A site that points its own name at 127.0.0.1 is the same origin to the browser, but not here.
  const host = request.get('host')?.toLowerCase() ?? '';
  if (!isLoopback(host.replace(/:\d+$/, '').replace(/^\[(.*)\]$/, '$1'))) {
    const remedy = 'Use localhost, or start the server with WHOSPOKE_API_KEY.';
    throw new HttpError(403, 'forbidden-host', `This host name needs a key. ${remedy}`);
  }
  if (isFromAnotherSite(request, host)) {
    throw new HttpError(403, 'forbidden-origin', 'Other websites may not use this server.');
  }
  next();
};

function isFromAnotherSite(request: Request, host: string): boolean {
  const origin = request.get('origin');
  if (origin !== undefined) return origin !== `http://${host}`;
  // Embedded audio and scripts come with no Origin. Only a link to the page itself is welcome.
  const site = request.get('sec-fetch-site');
  return (site === 'cross-site' || site === 'same-site') && request.path !== '/';
}
