import type * as AacLibrary from '@audio/decode-aac';
import { viewOf } from '../bytes/fields.js';
import { AudioError, CONVERT_COMMAND, damaged, unsupported } from '../errors.js';
import { join } from '../join.js';
import { checkChannels } from '../limits.js';
import type { Codec } from './codec.js';
import { quietly } from './quietly.js';

// The library is GPL. Naming it through a variable keeps every bundler from taking it in.
const LIBRARY = '@audio/decode-aac';

/** By the index that a configuration or an ADTS header holds. */
export const AAC_RATES = [
  96_000, 88_200, 64_000, 48_000, 44_100, 32_000, 24_000, 22_050, 16_000, 12_000, 11_025, 8000,
  7350,
];
export const AAC_FRAME_SAMPLES = 1024;
/** Spectral band replication doubles a frame, and its filters lag by this many samples. */
const SBR_DELAY = 962;
const ESCAPED_OBJECT_TYPE = 31;

async function loadLibrary(): Promise<typeof AacLibrary> {
  try {
    return await import(/* @vite-ignore */ /* webpackIgnore: true */ LIBRARY);
  } catch (cause) {
    throw new AudioError(
      'missing-dependency',
      `AAC and ALAC audio need the package ${LIBRARY} (GPL-2.0). Install it, or convert the file: ${CONVERT_COMMAND}`,
      { cause },
    );
  }
}

/** `config` is an AudioSpecificConfig (ISO/IEC 14496-3). Each packet is one frame. */
export function aacCodec(config: Uint8Array): Codec {
  if (config[0] >> 3 === ESCAPED_OBJECT_TYPE) throw unsupported('AAC-ELD or xHE-AAC');
  const isMono = ((config[1] >> 3) & 15) === 1;
  return {
    async open() {
      const decoder = await (await loadLibrary()).decoder({ asc: config });
      let isFirstFrame = true;
      let owesFirstFrame = true;
      return {
        decode(packets) {
          const decoded = quietly(() => decoder.decode(packets));
          const {
            channelData,
            sampleRate,
            errors = 0,
          } = decoded as typeof decoded & { errors?: number };
          // The library gives nothing for the first frame, and two channels for one.
          const expected = packets.length - (isFirstFrame ? 1 : 0);
          isFirstFrame = false;
          if (channelData.length === 0) return { samples: [], sampleRate, faulty: expected > 0 };
          let samples = isMono ? channelData.slice(0, 1) : channelData;
          if (owesFirstFrame) {
            const length = Math.round(samples[0].length / expected);
            const frame = new Float32Array(
              length > AAC_FRAME_SAMPLES ? length - SBR_DELAY : length,
            );
            samples = samples.map((channel) => join(Float32Array, [frame, channel]));
            owesFirstFrame = false;
          }
          return { samples, sampleRate, faulty: errors > 0 };
        },
        free: () => decoder.free(),
      };
    },
  };
}

export const ALAC_CONFIG_BYTES = 24;
const MAX_ALAC_FRAME_SAMPLES = 65_536;

/** `config` is Apple's ALACSpecificConfig. */
export function alacCodec(config: Uint8Array): Codec {
  checkChannels(config[9]);
  if (viewOf(config).getUint32(0) > MAX_ALAC_FRAME_SAMPLES)
    throw damaged('its frames are too long');
  return {
    async open() {
      const decoder = await (await loadLibrary()).decoder({ alac: config });
      return {
        decode(packets) {
          const { channelData, sampleRate } = decoder.decode(packets);
          return { samples: channelData, sampleRate };
        },
      };
    },
  };
}
