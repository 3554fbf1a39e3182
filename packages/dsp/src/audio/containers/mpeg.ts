import { ascii, bigEndian } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import type { Codec } from '../codecs/codec.js';
import { mpegCodec } from '../codecs/mpeg.js';
import type { PacketRun, Reading } from './container.js';
import { readFrames, type Frame, type FrameHeader } from './sync-frames.js';

// ISO/IEC 11172-3 and 13818-3. Bit rates are in kbit/s, by layer, from index 1.
const MPEG1_RATES = [44_100, 48_000, 32_000];
const MPEG1_BIT_RATES = [
  [32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448],
  [32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384],
  [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320],
];
const MPEG2_BIT_RATES = [
  [32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256],
  [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
];
/** By the version field: MPEG-2.5, reserved, MPEG-2 and MPEG-1. */
const RATE_DIVISORS = [4, NaN, 2, 1];
/** Every layer 3 decoder lags its input by this many samples. */
const DECODER_DELAY = 529;

export function parseMpegHeader(bytes: Uint8Array, offset: number): FrameHeader | undefined {
  if (bytes[offset] !== 0xff || bytes[offset + 1] < 0xe0) return undefined;
  const divisor = RATE_DIVISORS[(bytes[offset + 1] >> 3) & 3];
  const layer = 4 - ((bytes[offset + 1] >> 1) & 3);
  if (layer === 4) return undefined;
  const bitRates =
    divisor === 1 ? MPEG1_BIT_RATES[layer - 1] : MPEG2_BIT_RATES[layer === 1 ? 0 : 1];
  const bitRate = 1000 * bitRates[(bytes[offset + 2] >> 4) - 1];
  const sampleRate = MPEG1_RATES[(bytes[offset + 2] >> 2) & 3] / divisor;
  if (!bitRate || !sampleRate) return undefined;
  const samples = layer === 1 ? 384 : layer === 3 && divisor > 1 ? 576 : 1152;
  const slotBytes = layer === 1 ? 4 : 1;
  const slots = Math.floor((samples * bitRate) / (8 * slotBytes * sampleRate));
  const length = (slots + ((bytes[offset + 2] >> 1) & 1)) * slotBytes;
  return { length, samples, sampleRate, channels: bytes[offset + 3] >> 6 === 3 ? 1 : 2 };
}

/** What an encoder notes in a first, silent frame. */
interface Summary {
  readonly frames: number;
  /** Samples to drop from each end of the decoded stream. */
  readonly priming: number;
  readonly padding: number;
}

function parseSummary({ bytes, channels, samples }: Frame): Summary | undefined {
  if (bytes[36] === 0x56 && ascii(bytes, 36, 4) === 'VBRI') {
    return { frames: bigEndian(bytes, 50, 4) - 1, priming: 0, padding: 0 };
  }
  const sideInfoBytes = samples === 1152 ? [17, 32] : [9, 17];
  const start = 4 + sideInfoBytes[channels - 1];
  if (!['Xing', 'Info'].includes(ascii(bytes, start, 4))) return undefined;
  const flags = bytes[start + 7];
  const frames = flags & 1 ? bigEndian(bytes, start + 8, 4) : 0;
  // The optional fields: frame count, byte count, seek table and quality.
  const lame = [4, 4, 100, 4].reduce(
    (at, size, bit) => at + ((flags >> bit) & 1) * size,
    start + 8,
  );
  if (!/^(LAME|Lav[fc])/.test(ascii(bytes, lame, 4))) return { frames, priming: 0, padding: 0 };
  const gaps = bigEndian(bytes, lame + 21, 3);
  const padding = Math.max(0, (gaps & 0xfff) - DECODER_DELAY);
  return { frames, priming: (gaps >> 12) + DECODER_DELAY, padding };
}

/** One encoder's output. Files that were joined end to end hold several. */
class Part {
  private readonly codec: Codec;
  private frames = 0;
  private time = 0;

  constructor(
    private readonly format: FrameHeader,
    private readonly summary: Summary = { frames: 0, priming: 0, padding: 0 },
  ) {
    this.codec = {
      ...mpegCodec(format.channels),
      primingSeconds: summary.priming / format.sampleRate,
    };
  }

  accepts({ sampleRate, channels }: FrameHeader): boolean {
    return sampleRate === this.format.sampleRate && channels === this.format.channels;
  }

  push({ bytes, samples, sampleRate, lostSeconds }: Frame): PacketRun {
    const { frames, padding } = this.summary;
    const time = this.time + lostSeconds;
    this.time = time + samples / sampleRate;
    const endTime = ++this.frames <= frames ? (frames * samples - padding) / sampleRate : undefined;
    return { codec: this.codec, packets: [bytes], time, endTime };
  }

  finish(reading: Reading): void {
    // Encoders differ on whether the summary counts itself.
    if (this.frames < this.summary.frames - 1) {
      reading.reportDamage(
        `it holds ${this.frames} of the ${this.summary.frames} frames in its header`,
      );
    }
  }
}

export async function* readMpeg(reader: ByteReader, reading: Reading): AsyncGenerator<PacketRun> {
  let part: Part | undefined;
  for await (const frame of readFrames(reader, reading, parseMpegHeader)) {
    const summary = parseSummary(frame);
    if (summary || !part?.accepts(frame)) {
      part?.finish(reading);
      part = new Part(frame, summary);
    }
    if (summary) {
      const samples = summary.frames * frame.samples - summary.priming - summary.padding;
      reading.announceSeconds(samples / frame.sampleRate);
    } else {
      yield part.push(frame);
    }
  }
  part?.finish(reading);
}
