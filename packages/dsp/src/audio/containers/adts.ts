import { bigEndian } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import { AAC_FRAME_SAMPLES, AAC_RATES, aacCodec, aacConfig } from '../codecs/aac.js';
import type { Codec } from '../codecs/codec.js';
import type { PacketRun, Reading } from './container.js';
import { readFrames, type FrameHeader } from './sync-frames.js';

const HEADER_BYTES = 7;

/** ISO/IEC 13818-7, section 6.2. */
export function parseAdtsHeader(bytes: Uint8Array, offset: number): FrameHeader | undefined {
  if (bytes[offset] !== 0xff || (bytes[offset + 1] & 0xf6) !== 0xf0) return undefined;
  const sampleRate = AAC_RATES[(bytes[offset + 2] >> 2) & 15];
  const channels = (bigEndian(bytes, offset + 2, 2) >> 6) & 7;
  const length = (bigEndian(bytes, offset + 3, 3) >> 5) & 0x1fff;
  if (!sampleRate || length <= HEADER_BYTES) return undefined;
  return { length, samples: AAC_FRAME_SAMPLES, sampleRate, channels };
}

/** Bare AAC, as in a .aac file or a radio stream. */
export async function* readAdts(reader: ByteReader, reading: Reading): AsyncGenerator<PacketRun> {
  let stream: { format: string; codec: Codec } | undefined;
  let time = 0;
  for await (const frame of readFrames(reader, reading, parseAdtsHeader)) {
    const { bytes, samples, sampleRate, channels, lostSeconds } = frame;
    const objectType = (bytes[2] >> 6) + 1;
    const format = `${objectType} ${sampleRate} ${channels}`;
    if (format !== stream?.format) {
      stream = { format, codec: aacCodec(aacConfig(sampleRate, channels, objectType)) };
    }
    const checksumBytes = bytes[1] & 1 ? 0 : 2;
    time += lostSeconds;
    yield { codec: stream.codec, packets: [bytes.subarray(HEADER_BYTES + checksumBytes)], time };
    time += samples / sampleRate;
  }
}
