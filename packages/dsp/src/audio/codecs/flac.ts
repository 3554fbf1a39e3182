import { crc, crcTable } from '../bytes/crc.js';
import type { Codec } from './codec.js';
import { quietly } from './quietly.js';

/** Over a whole frame, whose last two bytes are its checksum, this CRC comes to zero. */
export const FRAME_CRC = crcTable(16, 0x8005);

/** Each packet is one frame, which describes itself. */
export function flacCodec({ verified }: { verified: boolean }): Codec {
  return {
    async open() {
      const decoder = new (await import('@wasm-audio-decoders/flac')).FLACDecoder();
      await decoder.ready;
      return {
        async decode(packets) {
          const frames = verified ? packets : packets.filter((frame) => !crc(FRAME_CRC, frame));
          const { channelData, sampleRate, bitDepth, errors } = await quietly(() =>
            decoder.decodeFrames(frames),
          );
          // The library divides by 2^(bits - 1) - 1, and every other decoder by 2^(bits - 1).
          const fullScale = 2 ** (bitDepth - 1);
          for (const channel of channelData) scale(channel, fullScale - 1, 1 / fullScale);
          const faulty = errors.length > 0 || frames.length < packets.length;
          return { samples: channelData, sampleRate, faulty };
        },
      };
    },
  };
}

function scale(samples: Float32Array, toInteger: number, toFloat: number): void {
  for (let i = 0; i < samples.length; i++) {
    samples[i] = Math.floor(samples[i] * toInteger + 0.5) * toFloat;
  }
}
