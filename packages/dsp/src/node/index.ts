export { audioFile } from './audio-file.js';
