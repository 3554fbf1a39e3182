import { join } from '../../join.js';
import { quietly, type Codec } from './codec.js';

/** MPEG audio of layer 1, 2 or 3. Each packet is one frame. */
export function mpegCodec(channels: number): Codec {
  return {
    async open() {
      const decoder = await (await import('@audio/decode-mp3')).decoder();
      return {
        decode(packets) {
          const decoded = quietly(() => decoder.decode(join(Uint8Array, packets)));
          const { errors = [] } = decoded as { errors?: unknown[] };
          // The library gives two channels whatever the stream has.
          const samples = decoded.channelData.slice(0, channels);
          return { samples, sampleRate: decoded.sampleRate, faulty: errors.length > 0 };
        },
      };
    },
  };
}
