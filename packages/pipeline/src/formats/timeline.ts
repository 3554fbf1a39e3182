import type { Envelope } from '../charts/waveform.js';
import { checkChoice } from '../core/checks.js';
import {
  labeledTurns,
  labelOf,
  rounded,
  withVoices,
  type LabeledTurn,
  type Timeline,
  type TrackEvent,
} from '../core/timeline.js';
import { byteOrderMarkFor, csvLine } from '../text/csv.js';
import { jsonText, terminalText } from '../text/escape.js';
import { formatHtml } from './html.js';
import { formatRttm } from './nist.js';
import { escapeSrt, escapeVtt, formatSrt, formatVtt, voiceTag, type Cue } from './subtitles.js';
import { formatText, turnText } from './text.js';

export interface FormatOptions {
  /** The recording's name: RTTM's file field and the page's title. */
  readonly name: string;
  /** For `html`, which has no waveform without it. */
  readonly waveform?: Envelope;
  /** The text is to be saved or downloaded, so `csv` gets the byte order mark that Excel needs. */
  readonly saved?: boolean;
}

/** The events that a live tracker would have sent, in order of time. */
function eventsOf(timeline: Timeline): TrackEvent[] {
  const timed: [time: number, event: TrackEvent][] = [];
  const unnamed = new Set<string>();
  for (const turn of timeline.turns) {
    const { start, end, speaker, id, voice } = turn;
    if (speaker === null) unnamed.add(voice);
    else if (unnamed.delete(voice)) timed.push([start, { type: 'named', voice, speaker }]);
    timed.push([start, { type: 'start', start, speaker, id, voice }]);
    timed.push([end, { type: 'turn', ...turn }]);
  }
  const events = timed.sort(([a], [b]) => a - b).map(([, event]) => event);
  return [...events, { type: 'summary', ...timeline }];
}

function formatCsv({ turns }: Timeline, { saved }: FormatOptions): string[] {
  const rows = turns.map(({ start, end, speaker, voice, id, confidence }) =>
    csvLine([start, end, rounded(end - start), labelOf(speaker), voice, id, confidence]),
  );
  const header = csvLine(['start', 'end', 'duration', 'speaker', 'voice', 'id', 'confidence']);
  return [(saved ? byteOrderMarkFor(rows.join('')) : '') + header, ...rows];
}

const cuesOf = (timeline: Timeline, markupOf: (label: string) => string): Cue[] =>
  labeledTurns(timeline).map(({ start, end, label }) => ({
    start,
    end,
    markup: markupOf(terminalText(label)),
  }));

const audacityLabel = ({ start, end, label }: LabeledTurn): string =>
  [start.toFixed(3), end.toFixed(3), terminalText(label)].join('\t');

const FORMATS = {
  text: (timeline) => formatText(timeline, labeledTurns(timeline).map(turnText)),
  json: (timeline) => [jsonText(timeline)],
  events: (timeline) => eventsOf(timeline).map(jsonText),
  // Programs read this one, and look for the one reserved name.
  rttm: ({ turns }, { name }) =>
    formatRttm(
      turns.map((turn) => ({ ...turn, label: labelOf(turn.speaker) })),
      name,
    ),
  csv: formatCsv,
  // Players hide the voice tag, so each cue shows the name as its text too.
  vtt: (timeline) => formatVtt(cuesOf(timeline, (label) => voiceTag(label) + escapeVtt(label))),
  srt: (timeline) => formatSrt(cuesOf(timeline, escapeSrt)),
  audacity: (timeline) => labeledTurns(timeline).map(audacityLabel),
  html: (timeline, { name, waveform }) => [formatHtml(timeline, name, waveform)],
} satisfies Record<string, (timeline: Timeline, options: FormatOptions) => string[]>;

export type TimelineFormat = keyof typeof FORMATS;
export const TIMELINE_FORMATS = Object.keys(FORMATS) as readonly TimelineFormat[];

export interface FileType {
  readonly extension: string;
  readonly mediaType: string;
}

/** How a file in each format is named and served. */
export const TIMELINE_FILES: Readonly<Record<TimelineFormat, FileType>> = {
  text: { extension: '.txt', mediaType: 'text/plain' },
  json: { extension: '.json', mediaType: 'application/json' },
  events: { extension: '.jsonl', mediaType: 'application/x-ndjson' },
  rttm: { extension: '.rttm', mediaType: 'text/plain' },
  csv: { extension: '.csv', mediaType: 'text/csv' },
  vtt: { extension: '.vtt', mediaType: 'text/vtt' },
  srt: { extension: '.srt', mediaType: 'application/x-subrip' },
  audacity: { extension: '.labels.txt', mediaType: 'text/plain' },
  html: { extension: '.html', mediaType: 'text/html' },
};

export const fileText = (lines: readonly string[]): string =>
  lines.map((line) => `${line}\n`).join('');

/**
 * A timeline as the whole text of a file, its last line end included.
 *
 * @example
 * await writeFile('call.srt', formatTimeline(timeline, 'srt', { name: 'call' }));
 */
export function formatTimeline(
  timeline: Timeline,
  format: TimelineFormat,
  options: FormatOptions,
): string {
  checkChoice('The format', format, TIMELINE_FORMATS);
  return fileText(FORMATS[format](withVoices(timeline), options));
}
