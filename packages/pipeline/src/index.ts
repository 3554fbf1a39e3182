export { WhospokeError, type ErrorCode } from './errors.js';
export {
  DEFAULT_METHOD,
  METHOD_NAMES,
  loadMethod,
  type MethodName,
  type MethodSettings,
} from './methods/index.js';
export { speechOf } from './methods/frames.js';
export type { HcGmmModel } from './methods/hc-gmm/index.js';
export type { PaperModel } from './methods/paper/method.js';
export type { PaperScores } from './methods/paper/scorer.js';
export type { Frames, Method, Recordings, Scorer, Scores, Tally } from './methods/method.js';
export { confidences } from './recognition/decision.js';
export * from './recognition/index.js';
export * from './tracking/index.js';
