import { bigEndian } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import { AAC_FRAME_SAMPLES, AAC_RATES, aacCodec, aacConfig } from '../codecs/aac.js';
import type { Codec } from '../codecs/codec.js';
import { damaged } from '../errors.js';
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

/** Takes the header off each frame, and starts a new stream where the format changes. */
export class AdtsUnwrapper {
  private stream: { format: string; codec: Codec } | undefined;

  unwrap(frame: Uint8Array): PacketRun {
    const header = parseAdtsHeader(frame, 0);
    if (!header) throw damaged('an AAC frame has no header');
    const { sampleRate, channels } = header;
    const objectType = (frame[2] >> 6) + 1;
    const format = `${objectType} ${sampleRate} ${channels}`;
    if (format !== this.stream?.format) {
      // With 0 the frames list their own channels, and the decoder follows them from any start.
      const config = aacConfig(sampleRate, channels || 2, objectType);
      this.stream = { format, codec: aacCodec(config) };
    }
    const checksumBytes = frame[1] & 1 ? 0 : 2;
    return { codec: this.stream.codec, packets: [frame.subarray(HEADER_BYTES + checksumBytes)] };
  }
}

/** Bare AAC, as in a .aac file or a radio stream. */
export async function* readAdts(reader: ByteReader, reading: Reading): AsyncGenerator<PacketRun> {
  const adts = new AdtsUnwrapper();
  let time = 0;
  for await (const frame of readFrames(reader, reading, parseAdtsHeader)) {
    time += frame.lostSeconds;
    yield { ...adts.unwrap(frame.bytes), time };
    time += frame.samples / frame.sampleRate;
  }
}
