import type { Envelope } from '../charts/waveform.js';
import { labelOf, rounded, type Timeline, type TrackEvent } from '../core/timeline.js';
import { csvLine } from '../text/csv.js';
import { terminalText } from '../text/escape.js';
import { formatHtml } from './html.js';
import { formatRttm } from './rttm.js';
import { formatText } from './text.js';
import { formatVtt } from './vtt.js';

export interface FormatOptions {
  /** The recording's name: RTTM's file field and the page's title. */
  readonly name: string;
  /** For `html`, which has no waveform without it. */
  readonly waveform?: Envelope;
}

/** The events that a live tracker would have sent. */
function eventsOf(timeline: Timeline): TrackEvent[] {
  const turns = timeline.turns.flatMap((turn): TrackEvent[] => [
    { type: 'start', start: turn.start, speaker: turn.speaker, id: turn.id, voice: turn.voice },
    { type: 'turn', ...turn },
  ]);
  return [...turns, { type: 'summary', ...timeline }];
}

const FORMATS = {
  text: formatText,
  json: (timeline) => [JSON.stringify(timeline)],
  events: (timeline) => eventsOf(timeline).map((event) => JSON.stringify(event)),
  rttm: ({ turns }, { name }) => formatRttm(turns, name),
  csv: ({ turns }) => [
    csvLine(['start', 'end', 'duration', 'speaker']),
    ...turns.map(({ start, end, speaker }) =>
      csvLine([start, end, rounded(end - start), labelOf(speaker)]),
    ),
  ],
  vtt: ({ turns }) => formatVtt(turns),
  audacity: ({ turns }) =>
    turns.map(({ start, end, speaker }) =>
      [start.toFixed(3), end.toFixed(3), terminalText(labelOf(speaker))].join('\t'),
    ),
  html: (timeline, { name, waveform }) => [formatHtml(timeline, name, waveform)],
} satisfies Record<string, (timeline: Timeline, options: FormatOptions) => string[]>;

export type TimelineFormat = keyof typeof FORMATS;
export const TIMELINE_FORMATS = Object.keys(FORMATS) as readonly TimelineFormat[];

/** How a file in each format is named and served. */
export const TIMELINE_FILES: Readonly<
  Record<TimelineFormat, { extension: string; mediaType: string }>
> = {
  text: { extension: '.txt', mediaType: 'text/plain' },
  json: { extension: '.json', mediaType: 'application/json' },
  events: { extension: '.jsonl', mediaType: 'application/x-ndjson' },
  rttm: { extension: '.rttm', mediaType: 'text/plain' },
  csv: { extension: '.csv', mediaType: 'text/csv' },
  vtt: { extension: '.vtt', mediaType: 'text/vtt' },
  audacity: { extension: '.labels.txt', mediaType: 'text/plain' },
  html: { extension: '.html', mediaType: 'text/html' },
};

/** A timeline as the whole text of a file, its last line end included. */
export function formatTimeline(
  timeline: Timeline,
  format: TimelineFormat,
  options: FormatOptions,
): string {
  return FORMATS[format](timeline, options)
    .map((line) => `${line}\n`)
    .join('');
}
