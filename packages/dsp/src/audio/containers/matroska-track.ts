import { bigEndian } from '../bytes/fields.js';
import { aacCodec, ALAC_CONFIG_BYTES, alacCodec } from '../codecs/aac.js';
import type { Codec } from '../codecs/codec.js';
import { flacCodec } from '../codecs/flac/codec.js';
import { parseStreamInfo } from '../codecs/flac/headers.js';
import { mpegCodec } from '../codecs/mpeg.js';
import { opusCodec } from '../codecs/opus.js';
import { pcmCodec } from '../codecs/pcm.js';
import { vorbisCodec } from '../codecs/vorbis.js';
import { unsupported } from '../errors.js';
import { openTracks, type Reading, type TrackFormat } from './container.js';
import { childrenOf, ELEMENT, floatOf, unlace } from './ebml.js';
import { parseWavFormat } from './wav-format.js';

const AUDIO_TYPE = 2;

type Fields = Map<number, Uint8Array>;

export interface AudioTrack extends TrackFormat {
  readonly number: number;
  readonly codec: Codec;
}

function integer(fields: Fields, id: number, fallback = 0): number {
  const body = fields.get(id);
  return body ? bigEndian(body) : fallback;
}

function text(fields: Fields, id: number): string {
  return new TextDecoder().decode(fields.get(id)).replaceAll('\0', '');
}

function codecOf(track: Fields, { channels, sampleRate }: TrackFormat, bits: number): Codec {
  const id = text(track, ELEMENT.codecId);
  const setup = track.get(ELEMENT.codecPrivate) ?? new Uint8Array();
  if (track.has(ELEMENT.contentEncodings)) throw unsupported('Compressed or encrypted Matroska');
  if (id === 'A_OPUS') return opusCodec(setup);
  if (id === 'A_VORBIS') return vorbisCodec(unlace(setup));
  if (id === 'A_FLAC') return flacCodec(parseStreamInfo(setup));
  if (id === 'A_AAC') return aacCodec(setup);
  if (id === 'A_ALAC') return alacCodec(setup.subarray(-ALAC_CONFIG_BYTES));
  if (id.startsWith('A_MPEG/')) return mpegCodec(channels);
  if (id === 'A_MS/ACM') {
    const layout = parseWavFormat(setup, true);
    return layout === 'mpeg' ? mpegCodec(channels) : layout.codec;
  }
  if (!id.startsWith('A_PCM/')) throw unsupported(id.replace(/^A_/, '').replace('AC3', 'AC-3'));
  return pcmCodec({
    encoding: id.includes('FLOAT') ? 'float' : bits === 8 ? 'unsigned' : 'signed',
    bytesPerSample: bits / 8,
    littleEndian: !id.endsWith('BIG'),
    channels,
    sampleRate,
  });
}

function openTrack(track: Fields): AudioTrack {
  const audio = new Map(childrenOf(track.get(ELEMENT.audio) ?? new Uint8Array()));
  const rate = audio.get(ELEMENT.samplingFrequency);
  const format = {
    channels: integer(audio, ELEMENT.channels, 1),
    sampleRate: rate ? Math.round(floatOf(rate)) : 8000,
  };
  const primingSeconds = integer(track, ELEMENT.codecDelay) / 1e9;
  const codec = { primingSeconds, ...codecOf(track, format, integer(audio, ELEMENT.bitDepth)) };
  return { ...format, number: integer(track, ELEMENT.trackNumber), codec };
}

/** The audio tracks to hear, from the body of a Tracks element. */
export function parseTracks(body: Uint8Array, reading: Reading): Promise<AudioTrack[]> {
  const listed = childrenOf(body)
    .filter(([id]) => id === ELEMENT.trackEntry)
    .map(([, entry]) => new Map(childrenOf(entry)))
    .filter((fields) => integer(fields, ELEMENT.trackType) === AUDIO_TYPE)
    .map((fields) => ({
      isEnabled: integer(fields, ELEMENT.flagEnabled, 1) !== 0,
      isDefault: integer(fields, ELEMENT.flagDefault, 1) !== 0,
      language: text(fields, ELEMENT.language) || undefined,
      open: () => openTrack(fields),
    }));
  return openTracks(listed, reading);
}
