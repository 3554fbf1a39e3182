import { EncodedPacketSink, MP4, QTFF, type InputAudioTrack, type Source } from 'mediabunny';
import { ascii } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import { aacCodec, ALAC_CONFIG_BYTES, alacCodec } from '../codecs/aac.js';
import type { Codec } from '../codecs/codec.js';
import { flacCodec } from '../codecs/flac/codec.js';
import { parseStreamInfo } from '../codecs/flac/headers.js';
import { mpegCodec } from '../codecs/mpeg.js';
import { opusCodec } from '../codecs/opus.js';
import { pcmCodec } from '../codecs/pcm.js';
import { damaged, unsupported } from '../errors.js';
import type { Demuxed, Reading } from './container.js';
import { unsupportedCode } from './four-character-codes.js';
import { demux, fileSource, pipeSource, type Runs } from './mediabunny.js';
import { parseTrackBoxes, peekIndex, scanFile, scanPipe, type Edit } from './mp4-boxes.js';

/** A box of 36 bytes: its size, type and version, then the configuration. */
const ALAC_BOX = '\0\0\0\x24alac\0\0\0\0';
const PCM_ENCODINGS = { s: 'signed', u: 'unsigned', f: 'float' } as const;

/** The demuxer does not know ALAC, so its configuration is looked up in the track's box. */
function alacConfig(box: Uint8Array): Uint8Array {
  const at = box.findIndex(
    (_, i) => box[i + 3] === 0x24 && ascii(box, i, ALAC_BOX.length) === ALAC_BOX,
  );
  if (at < 0) throw damaged('its ALAC configuration is missing');
  return box.subarray(at + ALAC_BOX.length).subarray(0, ALAC_CONFIG_BYTES);
}

async function codecOf(track: InputAudioTrack, box: Uint8Array): Promise<Codec> {
  const code = String(await track.getInternalCodecId());
  if (code === 'alac') return alacCodec(alacConfig(box));
  const name = await track.getCodec();
  const config = await track.getDecoderConfig();
  if (!name || !config) throw unsupportedCode(code);
  const { numberOfChannels: channels, sampleRate } = config;
  const setup = config.description as Uint8Array;
  if (name === 'aac') return aacCodec(setup);
  if (name === 'opus') return opusCodec(setup);
  if (name === 'flac') return flacCodec(parseStreamInfo(setup));
  if (name === 'mp3') return mpegCodec(channels);
  const layout = { channels, sampleRate, littleEndian: !name.endsWith('be'), bytesPerSample: 1 };
  if (name === 'alaw') return pcmCodec({ ...layout, encoding: 'a-law' });
  if (name === 'ulaw') return pcmCodec({ ...layout, encoding: 'mu-law' });
  const [, kind, bits] = /^pcm-([suf])(\d+)/.exec(name) ?? [];
  if (!kind) throw unsupportedCode(code);
  const encoding = PCM_ENCODINGS[kind as keyof typeof PCM_ENCODINGS];
  return pcmCodec({ ...layout, encoding, bytesPerSample: Number(bits) / 8 });
}

/** Rounding leaves a track's stated duration this far from its packets'. */
const DURATION_SLACK_SECONDS = 0.5;
/** Decoded and dropped before an edit, so that the decoder has settled when it starts. */
const PRE_ROLL_SECONDS = 0.3;
/** A movie's clock may be too coarse to state the end of a track more closely. */
const ROUNDING_SECONDS = 0.002;

async function* playEdits(
  track: InputAudioTrack,
  trackCodec: Codec,
  edits: readonly Edit[],
  reading: Reading,
): Runs {
  const stated = (await track.getDurationFromMetadata()) ?? undefined;
  const sink = new EncodedPacketSink(track);
  const first = await sink.getFirstPacket();
  for (const { start, from, seconds } of edits) {
    reading.announceSeconds(
      start + Math.min(seconds, (stated ?? 0) - from) - DURATION_SLACK_SECONDS,
    );
    const isTrimmed = Math.abs(from + seconds - (stated ?? 0)) > ROUNDING_SECONDS;
    const to = isTrimmed ? from + seconds : Infinity;
    const seeks = first !== null && from - PRE_ROLL_SECONDS > first.timestamp;
    let packet = seeks ? await sink.getPacket(from - PRE_ROLL_SECONDS) : first;
    const lead = Math.max(0, from - (packet?.timestamp ?? from));
    const codec = { ...trackCodec, primingSeconds: lead || trackCodec.primingSeconds };
    const shift = start + lead - from;

    let reached = 0;
    for (; packet && packet.timestamp < to; packet = await sink.getNextPacket(packet)) {
      reached = packet.timestamp + packet.duration;
      yield { codec, packets: [packet.data], time: packet.timestamp + shift, endTime: to + shift };
    }
    if (!packet && stated !== undefined && reached < stated - DURATION_SLACK_SECONDS) {
      reading.reportDamage(
        `it holds ${reached.toFixed(1)} of the ${stated.toFixed(1)} s in its header`,
      );
    }
  }
}

/** MP4, M4A and QuickTime, whole or in fragments. */
export async function* readMp4(reader: ByteReader, reading: Reading): AsyncGenerator<Demuxed> {
  const origin = reader.position;
  let index = reader.size === undefined ? await peekIndex(reader) : undefined;
  let source: Source;
  // Several edits may play the media out of order.
  if (index && [...parseTrackBoxes(index).values()].every(({ edits }) => edits.length <= 1)) {
    source = pipeSource(scanPipe(reader, reading));
  } else {
    const size = await reader.makeSeekable();
    index = await scanFile(reader, reading);
    reader.seek(origin);
    source = fileSource(reader, size);
  }
  const boxes = parseTrackBoxes(index);
  yield* demux({ source, formats: [MP4, QTFF] }, reading, async (track) => {
    const found = boxes.get(track.id);
    if (!found) throw damaged('its index is malformed');
    const { box, edits } = found;
    if (edits.some(({ rate }) => rate !== 1)) throw unsupported('Sped-up or slowed MP4');
    return playEdits(track, await codecOf(track, box), edits, reading);
  });
}
