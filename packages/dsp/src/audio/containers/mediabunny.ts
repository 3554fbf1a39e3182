// What the containers that mediabunny takes apart have in common.
import {
  CustomSource,
  Input,
  Logging,
  LogLevel,
  ReadableStreamSource,
  type InputAudioTrack,
  type InputFormat,
  type Source,
} from 'mediabunny';
import type { ByteReader } from '../bytes/reader.js';
import { AudioError, damaged, unsupported } from '../errors.js';
import { openTracks, type Demuxed, type PacketRun, type Reading } from './container.js';

const CACHE_BYTES = 8 * 2 ** 20;

export type Runs = AsyncGenerator<PacketRun, void>;

/** The bytes from the cursor up to `size`. */
export function fileSource(reader: ByteReader, size: number): Source {
  const origin = reader.position;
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

export function pipeSource(chunks: AsyncIterator<Uint8Array>): Source {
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

/** The runs of all tracks, in order of time. */
async function* interleave(tracks: Runs[]): Runs {
  const heads: (PacketRun | void)[] = [];
  for (const runs of tracks) heads.push((await runs.next()).value);
  while (heads.some(Boolean)) {
    const times = heads.map((run) => (run ? run.time || 0 : NaN));
    const track = times.indexOf(Math.min(...times.filter((time) => !Number.isNaN(time))));
    yield { ...(heads[track] as PacketRun), track };
    heads[track] = (await tracks[track].next()).value;
  }
}

/**
 * Reads the audio tracks to hear. `openTrack` fails for one that has no decoder, and `unlisted` names
 * the codecs of any that mediabunny passes over.
 */
export async function* demux(
  options: { source: Source; formats: InputFormat[] },
  reading: Reading,
  openTrack: (track: InputAudioTrack) => Promise<Runs>,
  unlisted: readonly string[] = [],
): AsyncGenerator<Demuxed> {
  Logging.level = LogLevel.Silent;
  const input = new Input(options);
  try {
    const listed = (await input.getAudioTracks()).map(async (track) => ({
      isDefault: (await track.getDisposition()).default,
      language: await track.getLanguageCode(),
      open: async () => ({
        runs: await openTrack(track),
        channels: await track.getNumberOfChannels(),
        sampleRate: await track.getSampleRate(),
      }),
    }));
    const unreadable = unlisted.map((name) => ({ open: () => Promise.reject(unsupported(name)) }));
    const tracks = await openTracks([...(await Promise.all(listed)), ...unreadable], reading);
    yield { tracks };
    yield* interleave(tracks.map(({ runs }) => runs));
  } catch (error) {
    throw error instanceof AudioError ? error : damaged('its structure is malformed', error);
  } finally {
    input.dispose();
  }
}
