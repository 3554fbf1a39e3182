export { UNKNOWN_LABEL, labelOf, timelineOf } from '../tracking/timeline.js';
export { clockTime } from './clock.js';
export { csvLine } from './csv.js';
export { escapeHtml, terminalText } from './escape.js';
export { htmlPage, type Page } from './page.js';
export { MAX_ANNOTATION_CHARACTERS } from './records.js';
export { parseRttm } from './rttm.js';
export { percent, talkTimeText, turnText } from './text.js';
export {
  TIMELINE_FORMATS,
  formatTimeline,
  type FormatOptions,
  type TimelineFormat,
} from './timeline.js';
export { parseUem } from './uem.js';
