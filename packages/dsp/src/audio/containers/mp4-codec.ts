import type { InputAudioTrack } from 'mediabunny';
import { ascii } from '../bytes/fields.js';
import { aacCodec, ALAC_CONFIG_BYTES, alacCodec } from '../codecs/aac.js';
import type { Codec } from '../codecs/codec.js';
import { flacCodec } from '../codecs/flac/codec.js';
import { parseStreamInfo } from '../codecs/flac/headers.js';
import { mpegCodec } from '../codecs/mpeg.js';
import { opusCodec } from '../codecs/opus.js';
import { pcmCodec } from '../codecs/pcm.js';
import { damaged } from '../errors.js';
import { unsupportedCode } from './four-character-codes.js';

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

export async function codecOf(track: InputAudioTrack, box: Uint8Array): Promise<Codec> {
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
