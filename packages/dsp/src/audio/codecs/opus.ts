import { viewOf } from '../bytes/fields.js';
import { checkChannels } from '../limits.js';
import type { Codec } from './codec.js';

export const OPUS_RATE = 48_000;

/** `head` is the identification header of RFC 7845, section 5.1. */
export function opusCodec(head: Uint8Array): Codec {
  const view = viewOf(head);
  const channels = view.getUint8(9);
  checkChannels(channels);
  const mapping = view.getUint8(18) !== 0 && {
    streamCount: head[19],
    coupledStreamCount: head[20],
    channelMappingTable: head.subarray(21, 21 + channels),
  };
  return {
    primingSeconds: view.getUint16(10, true) / OPUS_RATE,
    async open() {
      const decoder = await (await import('@audio/decode-opus/core')).createOpusDecoder();
      decoder.configure({ channels, outputGain: view.getInt16(16, true), ...mapping });
      return {
        decode(packets) {
          const { channelData, errors } = decoder.decodeFrames(packets);
          return { samples: channelData, sampleRate: OPUS_RATE, faulty: errors.length > 0 };
        },
        free: () => decoder.free(),
      };
    },
  };
}
