export { audioFile, isAudioFile } from './audio-file.js';
