import { join } from '../../join.js';
import { viewOf } from '../bytes/fields.js';
import { unsupported } from '../errors.js';
import { checkChannels, checkSampleRate } from '../limits.js';
import type { Codec } from './codec.js';

export interface PcmFormat {
  readonly encoding: 'signed' | 'unsigned' | 'float' | 'a-law' | 'mu-law';
  readonly bytesPerSample: number;
  readonly littleEndian: boolean;
  readonly channels: number;
  readonly sampleRate: number;
}

/** Fills `out` from the samples at `offset`, `offset + stride` and so on. */
type Unpack = (view: DataView, offset: number, stride: number, out: Float32Array) => void;

/** Silences NaN, infinities and values so large that their power would overflow. */
export function finiteSample(value: number): number {
  return Math.abs(value) <= 2 ** 31 ? value : 0;
}

/** ITU-T G.711: a sign, a three-bit exponent and a four-bit mantissa. */
function expandALaw(byte: number): number {
  const code = byte ^ 0x55;
  const exponent = (code >> 4) & 7;
  const mantissa = (code & 15) * 16 + 8;
  const magnitude = exponent === 0 ? mantissa : (mantissa + 256) << (exponent - 1);
  return (code & 0x80 ? magnitude : -magnitude) / 2 ** 15;
}

function expandMuLaw(byte: number): number {
  const code = ~byte;
  const magnitude = (((code & 15) * 8 + 132) << ((code >> 4) & 7)) - 132;
  return (code & 0x80 ? -magnitude : magnitude) / 2 ** 15;
}

function unpackBytes(valueOf: (byte: number) => number): Unpack {
  const values = Float32Array.from({ length: 256 }, (_, byte) => valueOf(byte));
  return (view, offset, stride, out) => {
    for (let i = 0; i < out.length; i++) out[i] = values[view.getUint8(offset + i * stride)];
  };
}

const unpackLittleInt16: Unpack = (view, offset, stride, out) => {
  for (let i = 0, at = offset; i < out.length; i++, at += stride) {
    out[i] = view.getInt16(at, true) / 2 ** 15;
  }
};

const unpackBigInt16: Unpack = (view, offset, stride, out) => {
  for (let i = 0; i < out.length; i++) out[i] = view.getInt16(offset + i * stride) / 2 ** 15;
};

// One loop per layout, so that each compiles to a plain load and multiply.
function unpackerFor({ encoding, bytesPerSample, littleEndian }: PcmFormat): Unpack {
  switch (`${encoding} ${bytesPerSample * 8}`) {
    case 'a-law 8':
      return unpackBytes(expandALaw);
    case 'mu-law 8':
      return unpackBytes(expandMuLaw);
    case 'unsigned 8':
      return unpackBytes((byte) => byte / 128 - 1);
    case 'signed 8':
      return unpackBytes((byte) => ((byte << 24) >> 24) / 128);
    case 'signed 16':
      return littleEndian ? unpackLittleInt16 : unpackBigInt16;
    case 'signed 24':
      return (view, offset, stride, out) => {
        const [high, low] = littleEndian ? [offset + 1, offset] : [offset, offset + 2];
        for (let i = 0, at = 0; i < out.length; i++, at += stride) {
          out[i] =
            (view.getInt16(high + at, littleEndian) * 256 + view.getUint8(low + at)) / 2 ** 23;
        }
      };
    case 'signed 32':
    case 'signed 64':
      return (view, offset, stride, out) => {
        const high = littleEndian ? offset + bytesPerSample - 4 : offset;
        for (let i = 0; i < out.length; i++) {
          out[i] = view.getInt32(high + i * stride, littleEndian) / 2 ** 31;
        }
      };
    case 'float 32':
      return (view, offset, stride, out) => {
        for (let i = 0; i < out.length; i++) {
          out[i] = finiteSample(view.getFloat32(offset + i * stride, littleEndian));
        }
      };
    case 'float 64':
      return (view, offset, stride, out) => {
        for (let i = 0; i < out.length; i++) {
          out[i] = finiteSample(view.getFloat64(offset + i * stride, littleEndian));
        }
      };
    default:
      throw unsupported(`${bytesPerSample * 8}-bit ${encoding} PCM`);
  }
}

/** Each packet holds whole frames of interleaved samples. */
export function pcmCodec(format: PcmFormat): Codec {
  const { bytesPerSample, channels, sampleRate } = format;
  checkChannels(channels);
  checkSampleRate(sampleRate);
  const unpack = unpackerFor(format);
  const frameBytes = bytesPerSample * channels;
  return {
    open: async () => ({
      decode(packets) {
        const view = viewOf(join(Uint8Array, packets));
        const samples = Array.from({ length: channels }, (_, channel) => {
          const out = new Float32Array(Math.floor(view.byteLength / frameBytes));
          unpack(view, channel * bytesPerSample, frameBytes, out);
          return out;
        });
        return { samples, sampleRate };
      },
    }),
  };
}
