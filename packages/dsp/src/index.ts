export * from './audio/index.js';
export * from './features/index.js';
export { WORKING_RATE, type Matrix, type Stage } from './stage.js';
