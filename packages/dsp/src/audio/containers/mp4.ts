import {
  CustomSource,
  EncodedPacketSink,
  Input,
  Logging,
  LogLevel,
  MP4,
  QTFF,
  ReadableStreamSource,
  type InputAudioTrack,
  type Source,
} from 'mediabunny';
import type { ByteReader } from '../bytes/reader.js';
import type { Codec } from '../codecs/codec.js';
import { AudioError, damaged } from '../errors.js';
import { openTracks, type Demuxed, type PacketRun, type Reading } from './container.js';
import { peekIndex, scanFile, scanPipe } from './mp4-boxes.js';
import { codecOf } from './mp4-codec.js';

const CACHE_BYTES = 8 * 2 ** 20;
/** Edit lists and rounding leave a track's stated duration this far from its packets'. */
const DURATION_SLACK_SECONDS = 0.5;

function fileSource(reader: ByteReader, origin: number, size: number): Source {
  return new CustomSource({
    getSize: () => size - origin,
    read(start, end) {
      reader.seek(origin + start); // The cursor shows the progress.
      return reader.readAt(origin + start, end - start);
    },
    maxCacheSize: CACHE_BYTES,
    prefetchProfile: 'fileSystem',
    handleUnhandledError() {},
  });
}

function pipeSource(chunks: AsyncIterator<Uint8Array>): Source {
  const stream = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
    },
    { highWaterMark: 0 },
  );
  return new ReadableStreamSource(stream, { maxCacheSize: CACHE_BYTES, handleUnhandledError() {} });
}

async function* readTrack(
  track: InputAudioTrack,
  codec: Codec,
  reading: Reading,
): AsyncGenerator<PacketRun> {
  const stated = (await track.getDurationFromMetadata()) ?? 0;
  reading.announceSeconds(stated - DURATION_SLACK_SECONDS);
  const sink = new EncodedPacketSink(track);
  let packet = await sink.getFirstPacket();
  // Packets before time 0 are priming, or were edited out.
  const lead = Math.max(0, -(packet?.timestamp ?? 0));
  if (lead > 0) codec = { ...codec, primingSeconds: lead };

  let reached = 0;
  for (; packet; packet = await sink.getNextPacket(packet)) {
    reached = packet.timestamp + packet.duration + lead;
    yield { codec, packets: [packet.data], time: packet.timestamp + lead };
  }
  if (reached < stated - DURATION_SLACK_SECONDS) {
    reading.reportDamage(
      `it holds ${reached.toFixed(1)} of the ${stated.toFixed(1)} s in its header`,
    );
  }
}

/** The runs of all tracks, in order of time. */
async function* interleave(tracks: AsyncGenerator<PacketRun, void>[]): AsyncGenerator<PacketRun> {
  const heads: (PacketRun | void)[] = [];
  for (const runs of tracks) heads.push((await runs.next()).value);
  for (;;) {
    const times = heads.map((run) => run?.time ?? Infinity);
    const track = times.indexOf(Math.min(...times));
    const run = heads[track];
    if (!run) return;
    yield { ...run, track };
    heads[track] = (await tracks[track].next()).value;
  }
}

async function* readTracks(
  input: Input,
  index: Uint8Array,
  reading: Reading,
): AsyncGenerator<Demuxed> {
  const listed = (await input.getAudioTracks()).map(async (track) => ({
    isDefault: (await track.getDisposition()).default,
    language: await track.getLanguageCode(),
    open: async () => ({
      runs: readTrack(track, await codecOf(track, index), reading),
      channels: await track.getNumberOfChannels(),
      sampleRate: await track.getSampleRate(),
    }),
  }));
  const tracks = await openTracks(await Promise.all(listed), reading);
  yield { tracks };
  yield* interleave(tracks.map(({ runs }) => runs));
}

/** MP4, M4A and QuickTime, whole or in fragments. */
export async function* readMp4(reader: ByteReader, reading: Reading): AsyncGenerator<Demuxed> {
  Logging.level = LogLevel.Silent;
  const origin = reader.position;
  let index = reader.size === undefined ? await peekIndex(reader) : undefined;
  let source: Source;
  if (index) {
    source = pipeSource(scanPipe(reader, reading));
  } else {
    const size = await reader.makeSeekable();
    index = await scanFile(reader, reading);
    reader.seek(origin);
    source = fileSource(reader, origin, size);
  }
  const input = new Input({ source, formats: [MP4, QTFF] });
  try {
    yield* readTracks(input, index, reading);
  } catch (error) {
    throw error instanceof AudioError ? error : damaged('its MP4 index is malformed', error);
  } finally {
    input.dispose();
  }
}
