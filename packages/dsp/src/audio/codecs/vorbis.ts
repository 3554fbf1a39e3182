import type { OggVorbisDecoder } from '@wasm-audio-decoders/ogg-vorbis';
import { checkChannels } from '../limits.js';
import { quietly, type Codec } from './codec.js';

type Page = Parameters<OggVorbisDecoder['decodeOggPages']>[0][number];

/** Takes the three header packets: identification, comments and setup. */
export function vorbisCodec([identification, , vorbisSetup]: Uint8Array[]): Codec {
  checkChannels(identification[11]);
  return {
    async open() {
      const decoder = new (await import('@wasm-audio-decoders/ogg-vorbis')).OggVorbisDecoder();
      await decoder.ready;
      return {
        async decode(packets) {
          // The library takes packets only as parsed Ogg pages, and reads just these fields.
          const codecFrames = packets.map((data) => ({ data, header: { vorbisSetup } }));
          const page = { data: identification, codecFrames } as unknown as Page;
          const { channelData, sampleRate, errors } = await quietly(() =>
            decoder.decodeOggPages([page]),
          );
          return { samples: channelData, sampleRate, faulty: errors.length > 0 };
        },
      };
    },
  };
}
