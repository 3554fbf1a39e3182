import type { ByteReader } from '../bytes/reader.js';
import type { Codec } from '../codecs/codec.js';
import { pcmCodec, type PcmFormat } from '../codecs/pcm.js';
import type { PacketRun, Reading } from './container.js';

const RUN_BYTES = 128 * 1024;

/** Audio stored as blocks of one size, as PCM and ADPCM are. */
export interface BlockLayout {
  readonly codec: Codec;
  readonly blockBytes: number;
  /** Present when every second is a whole number of blocks, so that it can be sought. */
  readonly bytesPerSecond?: number;
}

export function pcmLayout(format: PcmFormat): BlockLayout {
  const blockBytes = format.bytesPerSample * format.channels;
  return { codec: pcmCodec(format), blockBytes, bytesPerSecond: blockBytes * format.sampleRate };
}

/** A writer that cannot go back to fill in a 32-bit size leaves one near 2^31 or 2^32. */
export function sizeOrUnknown(size: number): number {
  const nearLimit = Math.abs(size - 2 ** 31) <= 2 ** 25 || size >= 2 ** 32 - 2 ** 16;
  return nearLimit ? Infinity : size;
}

/** Reads `length` bytes of blocks, or up to the end if that is `Infinity`. */
export async function* readBlocks(
  reader: ByteReader,
  reading: Reading,
  { codec, blockBytes, bytesPerSecond }: BlockLayout,
  length: number,
): AsyncGenerator<PacketRun> {
  const end = reader.position + length;
  const reportShortfall = (available: number): void => {
    if (Number.isFinite(end) && end - available >= blockBytes) {
      reading.reportDamage(`it is ${end - available} bytes shorter than its header says`);
    }
  };

  if (reader.size !== undefined) reportShortfall(reader.size);
  if (bytesPerSecond !== undefined) {
    const known = Math.min(end, reader.size ?? Infinity) - reader.position;
    if (Number.isFinite(known)) reading.announceSeconds(known / bytesPerSecond);
    await reader.skip(Math.min(reading.claimLeadIn() * bytesPerSecond, length));
  }
  while (end - reader.position >= blockBytes) {
    const arrived = (await reader.fill(blockBytes)).length;
    if (arrived < blockBytes) return reportShortfall(reader.position + arrived);
    const bytes = Math.min(arrived, end - reader.position, Math.max(RUN_BYTES, blockBytes));
    yield { codec, packets: [reader.take(bytes - (bytes % blockBytes))] };
  }
  await reader.skip(end - reader.position);
}
