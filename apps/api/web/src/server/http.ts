// How the page reaches the server: its key, its requests and their failures.
import { KEY_PROTOCOL_PREFIX, LIVE_PROTOCOL } from '../../../src/protocol.js';
import type { Problem } from '../../../src/schemas/results.js';

export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
    /** 0 if the server gave no answer. */
    readonly status: number = 0,
  ) {
    super(message);
  }
}

export const hasCode = (error: unknown, code: string): error is ApiError =>
  error instanceof ApiError && error.code === code;

const KEY_ITEM = 'whospoke-key';

/** The key travels only in headers. */
export const key = {
  get: (): string | null => sessionStorage.getItem(KEY_ITEM) ?? localStorage.getItem(KEY_ITEM),
  /** A typed key lasts as long as the tab. The server's own token also opens bookmarks. */
  set(value: string, lifetime: 'tab' | 'browser'): void {
    sessionStorage.removeItem(KEY_ITEM);
    (lifetime === 'tab' ? sessionStorage : localStorage).setItem(KEY_ITEM, value);
  },
  /** The server counts wrong keys, so a refused one is not sent again. */
  forget(value: string | null): void {
    for (const storage of [sessionStorage, localStorage]) {
      if (storage.getItem(KEY_ITEM) === value) storage.removeItem(KEY_ITEM);
    }
  },
};

type Query = Record<string, string | number | boolean | readonly string[] | undefined>;

export function urlOf(path: readonly string[], query: Query = {}): URL {
  const url = new URL(`v1/${path.map(encodeURIComponent).join('/')}`, document.baseURI);
  for (const [name, value] of Object.entries(query)) {
    if (value === undefined) continue;
    const items = [value].flat();
    for (const item of items.length > 0 ? items : ['']) url.searchParams.append(name, String(item));
  }
  return url;
}

export interface Transfer {
  readonly signal?: AbortSignal;
  /** How much of the body has gone, from 0 to 1. */
  onProgress?(share: number): void;
}

/** A server that takes this long over a read is taken to hang. */
const READ_TIMEOUT_MS = 30_000;

/** An XMLHttpRequest, as `fetch` does not tell how far an upload has come. */
export function request<Result>(
  method: string,
  url: URL,
  body?: object,
  { signal, onProgress }: Transfer = {},
): Promise<Result> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const [xhr, sentKey] = [new XMLHttpRequest(), key.get()];
    xhr.open(method, url);
    xhr.responseType = 'json';
    if (method === 'GET') xhr.timeout = READ_TIMEOUT_MS;
    if (sentKey) xhr.setRequestHeader('Authorization', `Bearer ${sentKey}`);
    if (onProgress) xhr.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    signal?.addEventListener('abort', () => xhr.abort());
    xhr.onabort = () => reject(new ApiError('aborted', 'Cancelled.'));
    xhr.onerror = xhr.ontimeout = () =>
      reject(new ApiError('unreachable', 'The server does not answer. Check that it is running.'));
    xhr.onload = () => {
      if (xhr.status === 401) key.forget(sentKey);
      if (xhr.status < 300) resolve(xhr.response);
      else reject(refusalOf(xhr));
    };
    if (!body || body instanceof Blob || body instanceof FormData) return xhr.send(body);
    xhr.setRequestHeader('Content-Type', 'application/json');
    xhr.send(JSON.stringify(body));
  });
}

function refusalOf(xhr: XMLHttpRequest): ApiError {
  if (!xhr.getResponseHeader('Content-Type')?.startsWith('application/problem+json')) {
    return new ApiError('proxy', `A proxy in front of the server answered ${xhr.status}.`);
  }
  const { code, detail, status }: Problem = xhr.response;
  const message = code === 'unauthorized' ? 'The server did not accept the key.' : detail;
  return new ApiError(code, message, status);
}

export function openSocket(url: URL): WebSocket {
  url.protocol = url.protocol.replace('http', 'ws');
  const value = key.get();
  const offer = value ? [KEY_PROTOCOL_PREFIX + base64Url(value)] : [];
  return new WebSocket(url, [LIVE_PROTOCOL, ...offer]);
}

function base64Url(text: string): string {
  return btoa(text).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}
