export { ChannelFollower } from './channel-follower.js';
export { AUDIO_EXTENSIONS } from './containers/detect.js';
export { encodeWav } from './encode-wav.js';
export { AudioError, type AudioErrorCode } from './errors.js';
export { AUDIO_LIMITS } from './limits.js';
export { decodeAudio, loadAudio, readAudio, readChannels } from './read.js';
export { Resampler } from './resampler.js';
export { PCM_ENCODINGS } from './source.js';
export type {
  AudioSource,
  ChannelChunk,
  PcmEncoding,
  DecodedAudio,
  OpenBytes,
  ReadOptions,
  SeekableBytes,
} from './source.js';
