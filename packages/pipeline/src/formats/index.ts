/**
 * Timelines as text, JSON, RTTM, CSV, subtitles and HTML.
 *
 * @module @whospoke/pipeline/formats
 */

export { labelOf, timelineOf, voiceLabels } from '../core/timeline.js';
export { clockTime } from '../text/clock.js';
export { byteOrderMarkFor, csvLine } from '../text/csv.js';
export { jsonText, terminalLines, terminalText } from '../text/escape.js';
export { counted, percent } from '../text/numbers.js';
export { MAX_ANNOTATION_CHARACTERS, parseRttm, parseUem, type RttmTurn } from './nist.js';
export { talkTimeText, turnText } from './text.js';
export {
  TIMELINE_FILES,
  TIMELINE_FORMATS,
  formatTimeline,
  type FormatOptions,
  type TimelineFormat,
} from './timeline.js';
