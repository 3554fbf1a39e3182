export { labelOf, timelineOf } from '../core/timeline.js';
export { clockTime } from '../text/clock.js';
export { csvLine } from '../text/csv.js';
export { terminalText } from '../text/escape.js';
export { counted, percent } from '../text/numbers.js';
export { MAX_ANNOTATION_CHARACTERS } from './records.js';
export { parseRttm } from './rttm.js';
export { talkTimeText, turnText } from './text.js';
export {
  TIMELINE_FILES,
  TIMELINE_FORMATS,
  formatTimeline,
  type FormatOptions,
  type TimelineFormat,
} from './timeline.js';
export { parseUem } from './uem.js';
