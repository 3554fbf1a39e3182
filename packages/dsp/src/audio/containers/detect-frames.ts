import type { ByteReader } from '../bytes/reader.js';
import { AudioError, CONVERT_COMMAND, unsupported } from '../errors.js';
import { parseAdtsHeader, readAdts } from './adts.js';
import type { Container } from './container.js';
import { parseMpegHeader, readMpeg } from './mpeg.js';
import type { TsLayout } from './mpeg-ts.js';
import { findFrames } from './sync-frames.js';

/** A capture of a broadcast starts part-way through a frame, and none is longer than this. */
const MAX_LEADING_BYTES = 8192;

const RARE_FORMATS: [signature: RegExp, name: string][] = [
  [/^#!AMR/, 'AMR'],
  [/^.?#!SILK/s, 'SILK'],
  [/^\.snd/, 'Sun AU'],
  [/^0&\xb2u/, 'WMA (ASF)'],
  [/^RIFF....AVI /s, 'AVI'],
  [/^riff\./, 'Wave64'],
  [/^wvpk/, 'WavPack'],
  [/^MAC /, "Monkey's"],
  [/^TTA1/, 'TTA'],
  [/^ajkg/, 'Shorten'],
  [/^FLV/, 'Flash Video'],
  [/^\.RMF/, 'RealMedia'],
  [/^.ds[s2]/s, 'DSS dictation'],
  [/^Creative Voi/, 'Creative Voice'],
  [/^\vw/, 'AC-3'],
  [/^\0\0.\xba/s, 'MPEG program stream'],
];

/** The lengths of a transport stream's packets, each with the place of its sync byte. */
const TS_LAYOUTS = [
  [188, 0],
  [192, 4],
  [204, 0],
];
const TS_SYNC = 0x47;
const TS_CONFIRMING_PACKETS = 4;
const TS_PROBE_BYTES = 1024;

/** The first whole packet of an MPEG transport stream, if these bytes open one. */
function findTransportStream(bytes: Uint8Array): (TsLayout & { start: number }) | undefined {
  for (const [length, syncAt] of TS_LAYOUTS) {
    for (let start = 0; start < length; start++) {
      const syncs = (packet: number): boolean =>
        bytes[start + packet * length + syncAt] === TS_SYNC;
      let packets = 0;
      while (packets < TS_CONFIRMING_PACKETS && syncs(packets)) packets++;
      if (packets === TS_CONFIRMING_PACKETS) return { start, length, syncAt };
    }
  }
  return undefined;
}

/** For a file with none of the known signatures: a bare stream of frames, or a refusal. */
export async function detectFrames(reader: ByteReader, signature: string): Promise<Container> {
  const rare = RARE_FORMATS.find(([pattern]) => pattern.test(signature));
  if (rare) throw unsupported(rare[1]);
  const packet = findTransportStream(await reader.fill(TS_PROBE_BYTES));
  if (packet) {
    reader.take(packet.start);
    const { readMpegTs } = await import('./mpeg-ts.js');
    return (_, reading) => readMpegTs(reader, reading, packet);
  }
  const parse: typeof parseMpegHeader = (bytes, offset) =>
    parseMpegHeader(bytes, offset) ?? parseAdtsHeader(bytes, offset);
  if (await findFrames(reader, parse, MAX_LEADING_BYTES)) {
    return parseMpegHeader(reader.buffered, 0) ? readMpeg : readAdts;
  }
  throw new AudioError(
    'not-audio',
    `This is not audio in a known format. If it does play, convert it: ${CONVERT_COMMAND}`,
  );
}
