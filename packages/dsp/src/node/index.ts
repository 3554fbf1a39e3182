/**
 * Files as audio sources, in Node.
 *
 * @module @whospoke/dsp/node
 */

export { audioFile, isAudioFile } from './audio-file.js';
