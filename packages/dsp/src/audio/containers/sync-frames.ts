import type { ByteReader } from '../bytes/reader.js';
import type { Reading } from './container.js';
import { skipTags, startsWithTag } from './tags.js';

const HEADER_BYTES = 7;
/** Three headers, each where the last one points, do not occur by chance. */
const CONFIRMING_FRAMES = 3;
/** Fewer stray bytes than this at the end are a tagger's litter, not lost audio. */
const LITTER_BYTES = 4096;

/** The header of a frame in a bare MPEG or ADTS stream. */
export interface FrameHeader {
  readonly length: number;
  readonly samples: number;
  readonly sampleRate: number;
  readonly channels: number;
}

export type HeaderParser = (bytes: Uint8Array, offset: number) => FrameHeader | undefined;

export interface Frame extends FrameHeader {
  readonly bytes: Uint8Array;
  /** An estimate of the audio lost to damage just before this frame. */
  readonly lostSeconds: number;
}

async function startsFrames(reader: ByteReader, parse: HeaderParser): Promise<boolean> {
  let first: FrameHeader | undefined;
  for (let count = 0, offset = 0; count < CONFIRMING_FRAMES; count++) {
    const bytes = await reader.fill(offset + HEADER_BYTES);
    if (first && (offset === bytes.length || startsWithTag(bytes.subarray(offset)))) break;
    const header = parse(bytes, offset);
    first ??= header;
    if (!header || header.sampleRate !== first?.sampleRate) return false;
    offset += header.length;
  }
  return true;
}

/** Moves to the next run of frames within `maxBytes`, and tells whether there is one. */
export async function findFrames(
  reader: ByteReader,
  parse: HeaderParser,
  maxBytes = Infinity,
): Promise<boolean> {
  const limit = reader.position + maxBytes;
  const stops = (bytes: Uint8Array, offset: number): boolean =>
    reader.position + offset > limit || parse(bytes, offset) !== undefined;
  while ((await reader.skipUntil(HEADER_BYTES, stops)) && reader.position <= limit) {
    if (await startsFrames(reader, parse)) return true;
    reader.take(1);
  }
  return false;
}

export async function* readFrames(
  reader: ByteReader,
  reading: Reading,
  parse: HeaderParser,
): AsyncGenerator<Frame> {
  let lostBytes = 0;
  const total = { bytes: 0, seconds: 0 };
  while (!(await reader.atEnd())) {
    const header = parse(await reader.fill(HEADER_BYTES), 0);
    if (header) {
      if ((await reader.fill(header.length)).length < header.length) {
        return reading.reportDamage('it ends inside a frame');
      }
      total.bytes += header.length;
      total.seconds += header.samples / header.sampleRate;
      const lostSeconds = (lostBytes * total.seconds) / total.bytes;
      lostBytes = 0;
      yield { ...header, bytes: reader.take(header.length), lostSeconds };
    } else if (!(await skipTags(reader))) {
      const { position, buffered } = reader;
      const resumes = await findFrames(reader, parse);
      lostBytes = reader.position - position;
      const isLitter =
        startsWithTag(buffered) || (buffered[0] !== 0xff && lostBytes < LITTER_BYTES);
      if (resumes || !isLitter) reading.reportDamage(`there is no frame at byte ${position}`);
    }
  }
}
