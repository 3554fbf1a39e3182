import { bigEndian } from '../bytes/fields.js';
import { aacCodec, ALAC_CONFIG_BYTES, alacCodec } from '../codecs/aac.js';
import type { Codec } from '../codecs/codec.js';
import { flacCodec } from '../codecs/flac/codec.js';
import { parseStreamInfo } from '../codecs/flac/headers.js';
import { mpegCodec } from '../codecs/mpeg.js';
import { opusCodec } from '../codecs/opus.js';
import { pcmCodec } from '../codecs/pcm.js';
import { vorbisCodec } from '../codecs/vorbis.js';
import { noAudioTrack, unsupported } from '../errors.js';
import { childrenOf, ELEMENT, floatOf, unlace } from './ebml.js';

const AUDIO_TYPE = 2;

type Fields = Map<number, Uint8Array>;

export interface AudioTrack {
  readonly number: number;
  readonly codec: Codec;
}

function integer(fields: Fields, id: number, fallback = 0): number {
  const body = fields.get(id);
  return body ? bigEndian(body) : fallback;
}

function codecOf(track: Fields): Codec {
  const id = new TextDecoder().decode(track.get(ELEMENT.codecId)).replaceAll('\0', '');
  const setup = track.get(ELEMENT.codecPrivate) ?? new Uint8Array();
  const audio = new Map(childrenOf(track.get(ELEMENT.audio) ?? new Uint8Array()));
  const channels = integer(audio, ELEMENT.channels, 1);
  if (track.has(ELEMENT.contentEncodings)) throw unsupported('Compressed or encrypted Matroska');
  if (id === 'A_OPUS') return opusCodec(setup);
  if (id === 'A_VORBIS') return vorbisCodec(unlace(setup));
  if (id === 'A_FLAC') return flacCodec(parseStreamInfo(setup));
  if (id === 'A_AAC') return aacCodec(setup);
  if (id === 'A_ALAC') return alacCodec(setup.subarray(-ALAC_CONFIG_BYTES));
  if (id.startsWith('A_MPEG/')) return mpegCodec(channels);
  if (!id.startsWith('A_PCM/')) throw unsupported(id.replace(/^A_/, '').replace('AC3', 'AC-3'));
  const bits = integer(audio, ELEMENT.bitDepth);
  const rate = audio.get(ELEMENT.samplingFrequency);
  return pcmCodec({
    encoding: id.includes('FLOAT') ? 'float' : bits === 8 ? 'unsigned' : 'signed',
    bytesPerSample: bits / 8,
    littleEndian: !id.endsWith('BIG'),
    channels,
    sampleRate: rate ? Math.round(floatOf(rate)) : 8000,
  });
}

/** The first audio track in the body of a Tracks element. */
export function parseTracks(body: Uint8Array): AudioTrack {
  const track = childrenOf(body)
    .filter(([id]) => id === ELEMENT.trackEntry)
    .map(([, entry]) => new Map(childrenOf(entry)))
    .find((fields) => integer(fields, ELEMENT.trackType) === AUDIO_TYPE);
  if (!track) throw noAudioTrack();
  const primingSeconds = integer(track, ELEMENT.codecDelay) / 1e9;
  return {
    number: integer(track, ELEMENT.trackNumber),
    codec: { primingSeconds, ...codecOf(track) },
  };
}
