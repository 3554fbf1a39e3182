/**
 * Streaming audio decoding, resampling, filter banks, MFCCs and voice activity detection.
 *
 * @module @whospoke/dsp
 */

export { openBytes } from './audio/bytes/open.js';
export { ByteReader } from './audio/bytes/reader.js';
export * from './audio/index.js';
export * from './features/index.js';
export { Pipe, WORKING_RATE, type Matrix, type Stage } from './stage.js';
