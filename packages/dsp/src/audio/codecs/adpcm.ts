import { join } from '../../join.js';
import { viewOf } from '../bytes/fields.js';
import type { Codec } from './codec.js';

/** IMA or Microsoft ADPCM, described by the body of a WAV `fmt ` chunk. Packets are whole blocks. */
export function adpcmCodec(formatChunk: Uint8Array): Codec {
  return {
    async open() {
      const decoder = await (await import('@audio/decode-wav')).decoder();
      // The library reads only plain RIFF, so it is given a header of that kind with no length.
      const text = new TextEncoder();
      const header = join(Uint8Array, [
        text.encode('RIFF\0\0\0\0WAVEfmt \0\0\0\0'),
        formatChunk,
        text.encode('data\0\0\0\0'),
      ]);
      viewOf(header).setUint32(16, formatChunk.length, true);
      decoder.decode(header);
      return {
        decode(packets) {
          const { channelData, sampleRate } = decoder.decode(join(Uint8Array, packets));
          return { samples: channelData, sampleRate };
        },
      };
    },
  };
}
