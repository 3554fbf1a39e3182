import { join } from '../../join.js';
import { damaged } from '../errors.js';
import { AUDIO_LIMITS, limitExceeded } from '../limits.js';
import type { OpenBytes } from '../source.js';
import { openArray } from './open.js';

const READ_BYTES = 128 * 1024;

/**
 * A cursor over a file or a pipe. It never waits for more bytes than it was asked for.
 *
 * @internal
 */
export class ByteReader {
  position = 0;
  /** The bytes from `position` on that have already arrived. */
  buffered: Uint8Array = new Uint8Array();

  /** What the source threw, if anything: a fault of the transport, not of the audio. */
  failure: unknown;

  constructor(private source: OpenBytes) {}

  /** Undefined for a pipe. */
  get size(): number | undefined {
    return this.source.size;
  }

  /** Buffers at least `length` bytes, or all that remain, and returns everything buffered. */
  async fill(length: number): Promise<Uint8Array> {
    if (this.buffered.length >= length) return this.buffered;
    const parts = [this.buffered];
    for (let held = this.buffered.length; held < length;) {
      const part = await this.fetch(this.position + held, Math.max(length - held, READ_BYTES));
      if (part.length === 0) break;
      parts.push(part);
      held += part.length;
    }
    return (this.buffered = join(Uint8Array, parts));
  }

  async atEnd(): Promise<boolean> {
    return (await this.fill(1)).length === 0;
  }

  /** Consumes bytes that are already buffered. */
  take(length: number): Uint8Array {
    const bytes = this.buffered.subarray(0, length);
    this.buffered = this.buffered.subarray(length);
    this.position += bytes.length;
    return bytes;
  }

  /** Consumes exactly `length` bytes. */
  async read(length: number): Promise<Uint8Array> {
    if (!(length >= 0 && length <= AUDIO_LIMITS.elementBytes)) {
      throw damaged('a header gives an impossible size');
    }
    if ((await this.fill(length)).length < length) throw damaged('it ends too early');
    return this.take(length);
  }

  /** Passes over `length` bytes, and tells whether there were as many. */
  async skip(length: number): Promise<boolean> {
    const target = this.position + length;
    this.take(length);
    if (this.size !== undefined && this.position < target) this.seek(Math.min(target, this.size));
    while (this.position < target && !(await this.atEnd())) this.take(target - this.position);
    return this.position === target;
  }

  /** Passes over bytes until `matches` holds, given `length` of them, or to the end. */
  async skipUntil(
    length: number,
    matches: (bytes: Uint8Array, offset: number) => boolean,
  ): Promise<boolean> {
    for (;;) {
      const bytes = await this.fill(length);
      const candidates = bytes.length < length ? bytes.length : bytes.length - length + 1;
      let offset = 0;
      while (offset < candidates && !matches(bytes, offset)) offset++;
      this.take(offset);
      if (offset < candidates) return true;
      if (bytes.length < length) return false;
    }
  }

  /** The next `length` bytes, or all that remain, in pieces as they arrive. */
  async *chunks(length = Infinity): AsyncGenerator<Uint8Array> {
    const end = this.position + length;
    while (this.position < end && !(await this.atEnd())) yield this.take(end - this.position);
  }

  /** Needs a known size. */
  seek(position: number): void {
    this.position = position;
    this.buffered = new Uint8Array();
  }

  /** Reads without regard to the cursor, so calls may overlap. Needs a known size. */
  async readAt(position: number, length: number): Promise<Uint8Array> {
    const reader = new ByteReader({ read: (at, wanted) => this.fetch(at, wanted) });
    reader.seek(position);
    return reader.read(length);
  }

  /** Holds the rest of a pipe in memory, so that `seek` works from here on. Returns the size. */
  async makeSeekable(): Promise<number> {
    if (this.size !== undefined) return this.size;
    const origin = this.position;
    const parts: Uint8Array[] = [];
    for await (const part of this.chunks()) {
      if (this.position - origin > AUDIO_LIMITS.bufferedBytes) {
        throw limitExceeded(
          'This stream keeps its index at the end and is too large to hold. Give it as a file.',
        );
      }
      parts.push(part);
    }
    const rest = openArray(join(Uint8Array, parts));
    const size = this.position;
    this.source = { size, read: (at, length) => rest.read(at - origin, length) };
    this.seek(origin);
    return size;
  }

  private fetch(position: number, length: number): Promise<Uint8Array> {
    return this.source.read(position, length).catch((error: unknown) => {
      throw (this.failure = error);
    });
  }
}
