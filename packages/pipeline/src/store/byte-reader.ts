/** Reads exact counts of bytes from a stream that is cut anywhere. */
export class ByteReader {
  private readonly chunks: AsyncGenerator<Uint8Array>;
  private pending: Uint8Array = new Uint8Array();

  constructor(source: Uint8Array | AsyncIterable<Uint8Array>) {
    this.chunks = (async function* () {
      yield* source instanceof Uint8Array ? [source] : source;
    })();
  }

  /** Fewer than `count` only at the end of the stream. */
  async read(count: number): Promise<Uint8Array> {
    const bytes = new Uint8Array(count);
    let filled = 0;
    while (filled < count) {
      if (this.pending.length === 0) {
        const next = await this.chunks.next();
        if (next.done) break;
        this.pending = next.value;
      }
      const part = this.pending.subarray(0, count - filled);
      bytes.set(part, filled);
      filled += part.length;
      this.pending = this.pending.subarray(part.length);
    }
    return bytes.subarray(0, filled);
  }

  async close(): Promise<void> {
    await this.chunks.return(undefined);
  }
}
