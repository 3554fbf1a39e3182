export { AUDIO_EXTENSIONS } from './containers/detect.js';
export { encodeWav } from './encode-wav.js';
export { AudioError, type AudioErrorCode } from './errors.js';
export { AUDIO_LIMITS } from './limits.js';
export { decodeAudio, loadAudio, readAudio } from './read.js';
export { Resampler } from './resampling/resampler.js';
export type { AudioSource, DecodedAudio, OpenBytes, ReadOptions, SeekableBytes } from './source.js';
