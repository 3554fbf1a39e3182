import {
  CustomSource,
  EncodedPacketSink,
  Input,
  Logging,
  LogLevel,
  MP4,
  QTFF,
  ReadableStreamSource,
  type Source,
} from 'mediabunny';
import type { ByteReader } from '../bytes/reader.js';
import { AudioError, damaged, noAudioTrack } from '../errors.js';
import type { PacketRun, Reading } from './container.js';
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
  input: Input,
  index: Uint8Array,
  reading: Reading,
): AsyncGenerator<PacketRun> {
  const track = (await input.getAudioTracks()).at(0);
  if (!track) throw noAudioTrack();
  const stated = (await track.getDurationFromMetadata()) ?? 0;
  reading.announceSeconds(stated - DURATION_SLACK_SECONDS);
  let codec = await codecOf(track, index);
  const sink = new EncodedPacketSink(track);
  let packet = await sink.getFirstPacket();
  // Packets before time 0 are priming, or were edited out.
  const lead = Math.max(0, -(packet?.timestamp ?? 0));
  if (lead > 0) codec = { ...codec, primingSeconds: lead };
  yield { codec, packets: [], time: 0 };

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

/** MP4, M4A and QuickTime, whole or in fragments. */
export async function* readMp4(reader: ByteReader, reading: Reading): AsyncGenerator<PacketRun> {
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
    yield* readTrack(input, index, reading);
  } catch (error) {
    throw error instanceof AudioError ? error : damaged('its MP4 index is malformed', error);
  } finally {
    input.dispose();
  }
}
