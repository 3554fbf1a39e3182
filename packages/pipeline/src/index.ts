export { WhospokeError, type ErrorCode } from './errors.js';
export {
  DEFAULT_METHOD,
  METHOD_NAMES,
  loadMethod,
  type MethodName,
  type MethodSettings,
} from './methods/index.js';
export type { Frames, Method, Recordings, Scorer, Scores, Tally } from './methods/method.js';
export * from './recognition/index.js';
export * from './tracking/index.js';
