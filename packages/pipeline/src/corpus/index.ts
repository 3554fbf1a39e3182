/**
 * Labelled audio from folders, tables, Kaldi folders, RTTM and trial lists, in Node.
 *
 * @module @whospoke/pipeline/corpus
 */

export { findAudioFiles, isAudioName, type SearchOptions } from './audio-files.js';
export { readCorpus } from './corpus.js';
export { clipsOf, groupBySpeaker, type CorpusEntry } from './entry.js';
export { LIST_LIMITS } from './limits.js';
export { findRecordings, readRttm } from './rttm.js';
export { parseSeconds } from './seconds.js';
export { decodeText, readText, type ListOptions, type TextOptions } from './text.js';
export { readTrials, type Trial } from './trials.js';
export { findTranscripts, readTranscript, type TranscriptSearch } from './transcript-files.js';
