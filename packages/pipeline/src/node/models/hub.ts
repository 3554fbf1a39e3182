import { dirname } from 'node:path';
import { describeError } from '../../core/errors.js';
import type { NetworkKind } from '../../networks/session.js';
import { Memo, exclusively, hashOfFile, sha256, writeAtomically } from './cache.js';

/** One exact file on the model hub. */
export interface PinnedFile {
  readonly kind: NetworkKind;
  readonly repository: string;
  readonly revision: string;
  readonly path: string;
  readonly bytes: number;
  readonly sha256: string;
}

export const PINNED_FILES: Readonly<Record<NetworkKind, PinnedFile>> = {
  segmentation: {
    kind: 'segmentation',
    repository: 'onnx-community/pyannote-segmentation-3.0',
    revision: '733a93b6473d019a773298e08cefa686894b1854',
    path: 'onnx/model.onnx',
    bytes: 5_986_908,
    sha256: '057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25',
  },
  embedding: {
    kind: 'embedding',
    repository: 'csukuangfj/speaker-embedding-models',
    revision: '0743f301363dec56491a490f6d6cbc9d67f9a3bf',
    path: '3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx',
    bytes: 28_281_164,
    sha256: 'aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2',
  },
};

export interface DownloadProgress {
  /** Such as `embedding.onnx`. Two files may be arriving at once. */
  readonly file: string;
  /** In bytes. */
  readonly received: number;
  readonly total: number;
  /** This is the file's last report, whether it arrived or not. */
  readonly ended: boolean;
}

export interface DownloadOptions {
  readonly onProgress?: (progress: DownloadProgress) => void;
  readonly signal?: AbortSignal;
}

interface FetchOptions extends DownloadOptions {
  /** Try even if an attempt failed lately. */
  readonly retry?: boolean;
  readonly stallSeconds?: number;
}

const FAILURE_REMEMBERED_MS = 3_600_000;
/** A download has stalled when this little arrives in this long. */
const STALL = { bytes: 65_536, seconds: 15 };

const endpoint = (): string => process.env.HF_ENDPOINT || 'https://huggingface.co';
const isOffline = (): boolean => /^(1|on|yes|true)$/i.test(process.env.HF_HUB_OFFLINE ?? '');

/** Another endpoint, proxy or certificate deserves an attempt of its own. */
function lastFailure(file: PinnedFile): Memo<string | undefined> {
  const route = Object.entries(process.env).filter(([name]) =>
    /^((https?|no)_proxy|NODE_EXTRA_CA_CERTS)$/i.test(name),
  );
  return new Memo('download', file.sha256, endpoint(), route.sort());
}

/** Why no download would be tried now. */
export function downloadObstacle(file: PinnedFile): string | undefined {
  return isOffline() ? 'HF_HUB_OFFLINE is set' : lastFailure(file).read();
}

/**
 * Sees that `path` holds the pinned file, and downloads it if it is missing or damaged.
 *
 * @returns the cause of a failure, as a clause.
 * @throws only when cancelled.
 */
export async function fetchPinned(
  file: PinnedFile,
  path: string,
  options: FetchOptions = {},
): Promise<string | undefined> {
  const { retry, signal } = options;
  const isWhole = async (): Promise<boolean> => (await hashOfFile(path)) === file.sha256;
  const obstacle = (): string | undefined =>
    retry && !isOffline() ? undefined : downloadObstacle(file);
  const attempt = async (): Promise<string | undefined> => {
    // While we waited, another process may have succeeded or failed.
    if (await isWhole()) return undefined;
    if (obstacle()) return obstacle();
    await writeAtomically(path, await download(file, options));
    await lastFailure(file).write(undefined);
    return undefined;
  };
  const remember = async (error: unknown): Promise<string> => {
    signal?.throwIfAborted();
    await lastFailure(file).write(clauseOf(error), FAILURE_REMEMBERED_MS);
    return clauseOf(error);
  };
  try {
    if (await isWhole()) return undefined;
    return obstacle() ?? (await exclusively(path, () => attempt().catch(remember), signal));
  } catch (error) {
    signal?.throwIfAborted();
    return `${dirname(path)} cannot be written (${clauseOf(error)})`;
  }
}

async function download(file: PinnedFile, options: FetchOptions): Promise<Uint8Array> {
  const { onProgress, signal, stallSeconds = STALL.seconds } = options;
  const address = `${endpoint().replace(/\/+$/, '')}/${file.repository}/resolve/${file.revision}/${file.path}`;
  if (!/^https?:/i.test(address) || !URL.canParse(address)) {
    throw new Error('HF_ENDPOINT is not an http or https URL');
  }
  const { host } = new URL(address);
  // Node's own fetch ignores HTTPS_PROXY.
  const { EnvHttpProxyAgent, interceptors, request } = await import('undici');
  const agent = new EnvHttpProxyAgent();
  const stalled = new Error(`the download from ${host} stalled`);
  const stop = (): void => void agent.destroy(stalled).catch(() => {});
  const watchdog = setTimeout(stop, stallSeconds * 1000);
  const bytes = new Uint8Array(file.bytes);
  let received = 0;
  const report = (ended: boolean): void =>
    onProgress?.({ file: `${file.kind}.onnx`, received, total: file.bytes, ended });
  try {
    const dispatcher = agent.compose(interceptors.redirect({ maxRedirections: 10 }));
    const { statusCode, body } = await request(address, { dispatcher, signal }).catch((error) => {
      throw error === stalled ? error : new Error(`${host} cannot be reached (${clauseOf(error)})`);
    });
    body.on('error', () => {});
    if (statusCode !== 200) throw new Error(`${host} answered with HTTP ${statusCode}`);
    const wrong = new Error(`${host} sent a file with the wrong size or SHA-256`);
    for await (const chunk of body as AsyncIterable<Buffer>) {
      if (received + chunk.length > file.bytes) throw wrong;
      if ((received % STALL.bytes) + chunk.length >= STALL.bytes) watchdog.refresh();
      bytes.set(chunk, received);
      received += chunk.length;
      report(false);
    }
    if (received < file.bytes || sha256(bytes) !== file.sha256) throw wrong;
    return bytes;
  } catch (error) {
    const isCut = error instanceof Error && 'code' in error;
    throw isCut ? new Error(`the download from ${host} broke off (${clauseOf(error)})`) : error;
  } finally {
    clearTimeout(watchdog);
    stop();
    if (received > 0) report(true);
  }
}

function clauseOf(error: unknown): string {
  // A host with several addresses fails with an error for each, and no message of its own.
  const first: unknown = error instanceof AggregateError ? error.errors[0] : error;
  return describeError(first)
    .message.replace(/\s+/g, ' ')
    .replace(/[. ]+$/, '');
}
