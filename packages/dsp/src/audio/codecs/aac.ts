import { joinChannels } from '../../join.js';
import { viewOf } from '../bytes/fields.js';
import { AudioError, CONVERT_COMMAND, damaged, unsupported } from '../errors.js';
import { checkChannels } from '../limits.js';
import { quietly, type Codec } from './codec.js';

import type * as AacLibrary from '@audio/decode-aac';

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
/** The library withholds the first frame, and some recorders put a stray packet before it. */
const MAX_WITHHELD_FRAMES = 2;
const LOW_COMPLEXITY = 2;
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

/** Silence in place of the withheld frames, which keeps the rest on time. */
function leadIn(frame: Float32Array[], withheld: number): Float32Array[] {
  const { length } = frame[0];
  const delay = length > AAC_FRAME_SAMPLES ? SBR_DELAY : 0;
  return frame.map(() => new Float32Array(Math.max(0, withheld * length - delay)));
}

/** The configuration of a stream whose container gives only these facts. */
export function aacConfig(
  sampleRate: number,
  channels: number,
  objectType = LOW_COMPLEXITY,
): Uint8Array {
  const bits = (objectType << 11) | ((AAC_RATES.indexOf(sampleRate) & 15) << 7) | (channels << 3);
  return Uint8Array.of(bits >> 8, bits);
}

/** `config` is an AudioSpecificConfig (ISO/IEC 14496-3). Each packet is one frame. */
export function aacCodec(config: Uint8Array): Codec {
  if (config[0] >> 3 === ESCAPED_OBJECT_TYPE) throw unsupported('AAC-ELD or xHE-AAC');
  const isMono = ((config[1] >> 3) & 15) === 1;
  return {
    async open() {
      const decoder = await (await loadLibrary()).decoder({ asc: config });
      let withheld = 0;
      let hasStarted = false;
      return {
        decode(packets) {
          const blocks: Float32Array[][] = [];
          let [rate, faulty] = [0, false];
          for (const packet of packets) {
            const { channelData, sampleRate } = quietly(() => decoder.decode(packet));
            if (channelData.length === 0) {
              faulty ||= hasStarted || ++withheld > MAX_WITHHELD_FRAMES;
              continue;
            }
            // The library gives two channels for one.
            const frame = isMono ? channelData.slice(0, 1) : channelData;
            if (!hasStarted) blocks.push(leadIn(frame, Math.min(withheld, MAX_WITHHELD_FRAMES)));
            blocks.push(frame);
            [rate, hasStarted] = [sampleRate, true];
          }
          return { samples: joinChannels(blocks), sampleRate: rate, faulty };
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
  if (viewOf(config).getUint32(0) > MAX_ALAC_FRAME_SAMPLES) {
    throw damaged('its frames are too long');
  }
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
