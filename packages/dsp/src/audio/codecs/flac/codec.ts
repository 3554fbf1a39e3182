import { joinChannels } from '../../../join.js';
import { crc } from '../../bytes/fields.js';
import type { Codec } from '../codec.js';
import { finiteSample } from '../pcm.js';
import { FRAME_CRC, parseFrameHeader, type StreamInfo } from './headers.js';
import { BitReader, readSubframe } from './subframe.js';

const LEFT_SIDE = 8;
const SIDE_RIGHT = 9;
const MID_SIDE = 10;
const CHECKSUM_BYTES = 2;

/** RFC 9639, section 4.2. */
function restoreStereo(channelCode: number, [first, second]: Float64Array[]): void {
  for (let i = 0; i < first.length; i++) {
    if (channelCode === SIDE_RIGHT) {
      first[i] += second[i];
    } else {
      if (channelCode === MID_SIDE) first[i] += Math.ceil(second[i] / 2);
      second[i] = first[i] - second[i];
    }
  }
}

function toFloat(integers: Float64Array, bits: number): Float32Array {
  const scale = 2 ** (1 - bits);
  const samples = new Float32Array(integers.length);
  for (let i = 0; i < samples.length; i++) samples[i] = finiteSample(integers[i] * scale);
  return samples;
}

function decodeFrame(frame: Uint8Array, bits: number, scratch: Float64Array[]): Float32Array[] {
  const header = parseFrameHeader(frame, 0);
  if (!header || header.samples > scratch[0].length) throw new RangeError('Invalid frame header');
  const { channelCode, samples, length } = header;
  const isPair = channelCode >= LEFT_SIDE;
  if (channelCode > MID_SIDE || (isPair ? 2 : channelCode + 1) !== scratch.length) {
    throw new RangeError('Invalid channels');
  }
  const reader = new BitReader(frame.subarray(length));
  const channels = scratch.map((integers) => integers.subarray(0, samples));
  // The difference of two channels needs one more bit.
  const side = isPair ? (channelCode === SIDE_RIGHT ? 0 : 1) : -1;
  channels.forEach((out, index) => readSubframe(reader, index === side ? bits + 1 : bits, out));
  const end = length + Math.ceil(reader.position / 8) + CHECKSUM_BYTES;
  if (end > frame.length || crc(FRAME_CRC, frame.subarray(0, end)) !== 0) {
    throw new RangeError('Invalid checksum');
  }
  if (isPair) restoreStereo(channelCode, channels);
  return channels.map((integers) => toFloat(integers, bits));
}

/**
 * Each packet starts with one frame. Written here because the WebAssembly build of libFLAC gives
 * infinities for 12 and 20 bits.
 */
export function flacCodec({ bits, channels, maxBlockSize, sampleRate }: StreamInfo): Codec {
  return {
    async open() {
      const scratch = Array.from({ length: channels }, () => new Float64Array(maxBlockSize));
      return {
        decode(packets) {
          const frames = packets.flatMap((packet) => {
            try {
              return [decodeFrame(packet, bits, scratch)];
            } catch {
              return [];
            }
          });
          const faulty = frames.length < packets.length;
          return { samples: joinChannels(frames), sampleRate, faulty };
        },
      };
    },
  };
}
