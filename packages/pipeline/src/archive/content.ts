// A conversation's audio as bytes: known by its hash, and found again in its file or in the store.
import { ByteReader, openBytes, type AudioSource, type SeekableBytes } from '@whospoke/dsp';
import { WhospokeError } from '../core/errors.js';
import { putPart } from '../store/conversations.js';
import { storeDamaged } from '../store/faults.js';
import type { Store } from '../store/store.js';
import type { Tables } from '../store/tables.js';
import { conversationNotFound, type Saved } from './conversation.js';

/** The unit of hashing and of kept audio. */
export const PIECE_BYTES = 2 ** 20;

async function* piecesOf(source: AudioSource, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
  const isFile = typeof source === 'object' && !('sampleRate' in source);
  const opened = isFile ? await openBytes(source) : undefined;
  try {
    if (opened?.size === undefined) {
      const message = 'A conversation is read more than once, so give a file, a Blob or bytes.';
      throw new WhospokeError('invalid-argument', message);
    }
    for (const reader = new ByteReader(opened); (await reader.fill(PIECE_BYTES)).length > 0;) {
      signal?.throwIfAborted();
      yield reader.take(PIECE_BYTES);
    }
  } finally {
    await opened?.close?.();
  }
}

const sha256 = async (bytes: Uint8Array): Promise<Uint8Array> =>
  new Uint8Array(await crypto.subtle.digest('SHA-256', bytes as Uint8Array<ArrayBuffer>));

/** The SHA-256 of the pieces' SHA-256s, since Web Crypto cannot hash a stream. */
export async function contentHash(source: AudioSource, signal?: AbortSignal): Promise<string> {
  const hashes: number[] = [];
  for await (const piece of piecesOf(source, signal)) hashes.push(...(await sha256(piece)));
  const hash = await sha256(Uint8Array.from(hashes));
  return Array.from(hash, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** Returns its length. */
export async function keepAudio(
  tables: Tables,
  conversation: string,
  source: AudioSource,
): Promise<number> {
  let [position, bytes] = [0, 0];
  for await (const piece of piecesOf(source)) {
    const data = new Uint8Array(piece);
    await putPart(tables, { conversation, kind: 'audio', position: position++, data });
    bytes += data.length;
  }
  return bytes;
}

/** Kept audio from byte `start` up to `end`, a piece at a time. */
export async function* keptBytes(
  store: Store,
  conversation: string,
  start: number,
  end: number,
): AsyncGenerator<Uint8Array> {
  for (let at = start; at < end;) {
    const position = Math.floor(at / PIECE_BYTES);
    const [piece] = await store.read((tables) =>
      tables.parts.select({ conversation, kind: 'audio', position }, ['data']),
    );
    if (!piece) throw conversationNotFound(conversation);
    const offset = position * PIECE_BYTES;
    const bytes = piece.data.slice(at - offset, end - offset);
    if (bytes.length === 0) throw storeDamaged();
    at += bytes.length;
    yield bytes;
  }
}

function keptSource(store: Store, id: string, size: number): SeekableBytes {
  return {
    async open() {
      // Readers ask for less than a piece at a time, so the rest of one is held for the next read.
      let held: { start: number; bytes: Uint8Array } = { start: 0, bytes: new Uint8Array() };
      return {
        size,
        async read(position, length) {
          const isHeld = position >= held.start && position < held.start + held.bytes.length;
          if (!isHeld) {
            const { value = new Uint8Array() } = await keptBytes(store, id, position, size).next();
            held = { start: position, bytes: value };
          }
          return held.bytes.subarray(position - held.start, position - held.start + length);
        },
      };
    },
  };
}

/** Opens a path, where the program can. */
export type FileOpener = (path: string) => AudioSource | undefined;

/** The kept audio, or else the file if it is still what was analysed. */
export async function audioOf(
  store: Store,
  { id, hash, details }: Saved,
  openFile: FileOpener,
): Promise<AudioSource> {
  const { audio, file, title } = details;
  if (audio) return keptSource(store, id, audio.bytes);
  const source = file === null ? undefined : openFile(file);
  const found = source && (await contentHash(source).catch(() => undefined));
  if (source && found === hash) return source;
  throw new WhospokeError(
    'file-not-found',
    `${file ?? title} ${found ? 'has changed' : 'is gone'} since it was saved. ` +
      'If the audio has moved, scan it where it is now.',
  );
}
