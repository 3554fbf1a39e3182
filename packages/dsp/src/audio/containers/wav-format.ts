import { viewOf } from '../bytes/fields.js';
import { adpcmCodec } from '../codecs/adpcm.js';
import type { PcmFormat } from '../codecs/pcm.js';
import { damaged, unsupported } from '../errors.js';
import { checkChannels } from '../limits.js';
import { pcmLayout, type BlockLayout } from './fixed-blocks.js';

const EXTENSIBLE = 0xfffe;
const MS_ADPCM = 0x02;
const IMA_ADPCM = 0x11;
const MPEG_TAGS = [0x50, 0x55];
const PCM_ENCODINGS: Record<number, PcmFormat['encoding'] | undefined> = {
  1: 'signed',
  3: 'float',
  6: 'a-law',
  7: 'mu-law',
};
const RARE_CODECS: Record<number, string | undefined> = {
  0x0010: 'OKI ADPCM',
  0x0014: 'G.723 ADPCM',
  0x0020: 'Yamaha ADPCM',
  0x0022: 'TrueSpeech',
  0x0031: 'GSM 6.10',
  0x0040: 'G.721 ADPCM',
  0x0042: 'G.723.1',
  0x0045: 'G.726 ADPCM',
  0x0064: 'G.726 ADPCM',
  0x0083: 'G.729',
  0x00ff: 'AAC in WAV',
  0x0160: 'WMA',
  0x0161: 'WMA',
  0x028f: 'G.722',
  0x2000: 'AC-3',
  0x2001: 'DTS',
  0xa109: 'Speex',
  0xf1ac: 'FLAC in WAV',
};

/** Reads the body of a `fmt ` chunk. MPEG audio has no layout, as its frames describe themselves. */
export function parseWavFormat(chunk: Uint8Array, littleEndian: boolean): BlockLayout | 'mpeg' {
  const view = viewOf(chunk);
  const field = (offset: number): number => view.getUint16(offset, littleEndian);
  const tag = field(0) === EXTENSIBLE ? view.getUint32(24, littleEndian) & 0xffff : field(0);
  const [channels, blockBytes, bits] = [field(2), field(12), field(14)];
  if (MPEG_TAGS.includes(tag)) return 'mpeg';
  checkChannels(channels);

  if (tag === MS_ADPCM || tag === IMA_ADPCM) {
    if (bits !== 4) throw unsupported(`${bits}-bit ADPCM`);
    if (!littleEndian) throw unsupported('Big-endian ADPCM');
    if (tag === MS_ADPCM && channels > 2) throw unsupported('Multichannel Microsoft ADPCM');
    const [headerBytes, headerSamples] = tag === MS_ADPCM ? [7, 2] : [4, 1];
    const capacity = headerSamples + 2 * (blockBytes / channels - headerBytes);
    const samplesPerBlock = chunk.length >= 20 ? field(18) : capacity;
    if (capacity <= headerSamples || samplesPerBlock > capacity) {
      throw damaged('its ADPCM blocks have an impossible size');
    }
    return { codec: adpcmCodec(chunk), blockBytes };
  }

  const encoding = PCM_ENCODINGS[tag];
  if (!encoding) throw unsupported(RARE_CODECS[tag] ?? `WAV format 0x${tag.toString(16)}`);
  // Samples may be padded, as 24 bits in 4 bytes are; but some writers get the block size wrong.
  const packed = Math.ceil(bits / 8);
  const bytesPerSample = packed === 3 && blockBytes === 4 * channels ? 4 : packed;
  return pcmLayout({
    encoding: encoding === 'signed' && bytesPerSample === 1 ? 'unsigned' : encoding,
    bytesPerSample,
    littleEndian,
    channels,
    sampleRate: view.getUint32(4, littleEndian),
  });
}
