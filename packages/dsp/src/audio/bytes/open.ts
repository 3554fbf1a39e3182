import { AudioError } from '../errors.js';
import { AUDIO_LIMITS } from '../limits.js';
import type { EncodedSource, OpenBytes } from '../source.js';

export function openArray(bytes: Uint8Array): OpenBytes {
  return {
    size: bytes.length,
    read: async (position, length) => bytes.subarray(position, position + length),
  };
}

function openBlob(blob: Blob): OpenBytes {
  return {
    size: blob.size,
    read: async (position, length) =>
      new Uint8Array(await blob.slice(position, position + length).arrayBuffer()),
  };
}

export function openStream(stream: AsyncIterable<Uint8Array>): OpenBytes {
  const chunks = stream[Symbol.asyncIterator]();
  return {
    async read() {
      for (;;) {
        const { done, value } = await chunks.next();
        if (done) return new Uint8Array();
        if (!(value instanceof Uint8Array)) {
          throw new AudioError('invalid-argument', 'An audio stream must yield Uint8Array chunks.');
        }
        // Copied, as the producer may reuse its buffer.
        if (value.length > 0) return new Uint8Array(value);
      }
    },
    async close() {
      // Not awaited: after an abort it queues behind a read that may never end.
      chunks.return?.().catch(() => {});
    },
  };
}

/**
 * The bytes of any source of a file, for `ByteReader`.
 *
 * @internal
 */
export async function openBytes(source: EncodedSource): Promise<OpenBytes> {
  if (source instanceof Uint8Array) return openArray(source);
  if (Symbol.asyncIterator in source) return openStream(source);
  if ('open' in source) return source.open();
  if (source instanceof Blob) return openBlob(source);
  throw notASource();
}

export function notASource(): AudioError {
  return new AudioError(
    'invalid-argument',
    'Audio must be a Uint8Array, a Blob, a stream of bytes, audioFile(path) or { samples, sampleRate }.',
  );
}

/** The same bytes, but a read that is still waiting fails as soon as the signal aborts. */
export function abortable(bytes: OpenBytes, signal: AbortSignal | undefined): OpenBytes {
  if (!signal) return bytes;
  return {
    size: bytes.size,
    path: bytes.path,
    close: async () => bytes.close?.(),
    read: (position, length) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        const abort = (): void => reject(signal.reason);
        signal.addEventListener('abort', abort);
        bytes
          .read(position, length)
          .then(resolve, reject)
          .finally(() => signal.removeEventListener('abort', abort));
      }),
  };
}

/** Keeps the start of a pipe until a reader has accepted it, so that another can have a try. */
export class Rewinder {
  private reads: Promise<Uint8Array>[] | undefined = [];

  constructor(private readonly bytes: OpenBytes) {}

  get canRewind(): boolean {
    return this.reads !== undefined;
  }

  fromStart(): OpenBytes {
    if (this.bytes.size !== undefined) return this.bytes;
    const replayed = [...(this.reads ?? [])];
    return { read: (position, length) => replayed.shift() ?? this.readOn(position, length) };
  }

  release(): void {
    this.reads = undefined;
  }

  private readOn(position: number, length: number): Promise<Uint8Array> {
    const read = this.bytes.read(position, length);
    if (position > AUDIO_LIMITS.bufferedBytes) this.release();
    this.reads?.push(read);
    return read;
  }
}
