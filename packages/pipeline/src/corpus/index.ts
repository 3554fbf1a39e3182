export { findAudioFiles, isAudioName, type SearchOptions } from './audio-files.js';
export { clipsOf } from './clips.js';
export { readCorpus } from './corpus.js';
export { groupBySpeaker, type CorpusEntry } from './entry.js';
export { LIST_LIMITS } from './limits.js';
export { findRecordings, readRttm } from './rttm.js';
export { parseSeconds } from './seconds.js';
export { readText } from './text.js';
export { readTrials, type Trial } from './trials.js';
