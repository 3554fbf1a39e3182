// SRT and WebVTT. A player's parser drops what breaks the standard, and sorts the rest. Here no word
// may be lost or moved, so the file is cut at its lines of times, and the parser gets a cue at a time.
import webvtt, { type TreeNode } from 'webvtt-parser';
import { quoted } from '../text/lines.js';
import { transcriptError, type CueSource, type Segment, type Transcript } from './transcript.js';

type Format = CueSource['format'];

const ENTITIES = {
  '&amp;': '&',
  '&lt;': '<',
  '&gt;': '>',
  '&quot;': '"',
  '&apos;': "'",
  '&nbsp;': '\u00a0',
  '&lrm;': '\u200e',
  '&rlm;': '\u200f',
} as const;

const TIME = String.raw`(?:(\d+):)?(\d\d?):(\d\d?)(?:[.,](\d+))?`;
const TIMES = new RegExp(String.raw`^${TIME}\s*[-–—]+>\s*${TIME}(?:\s+(.*))?$`);
/** Catches damaged times too, which would otherwise pass for the words of the cue above. */
const MEANT_AS_TIMES =
  /^\S{0,12}\d:\d\S{0,12}\s*[-–—]+>|^\S{0,20}\s*-->\s*-?\d+:\d|^[\d:]{4,9}[.,]\d{3}[-–—=>→ ]+[\d:]{4,9}[.,]\d{3}$/;
const VTT_NOTE = /^(NOTE(\s|$)|(STYLE|REGION)\n)/;
/** Whisper does not escape its text, so `<` is a tag only where it starts one that WebVTT has. */
const NOT_A_VTT_TAG =
  /<(?!\/?([biuc]|ruby|rt)(\.[^\s<>]*)?>|\/?(v|lang)([. ][^<>]*)?>|[\d:]+\.\d{3}>)/g;
const VOICE_TAG = /<\/?v([. ][^<>]*)?>/g;
const SRT_TAG = /<\/?([bius]|font)(\s+\w+=[^<>]*)?>|\{\\[^{}]*\}/gi;
/** The parser recurses into nested tags. */
const MAX_TAGS = 1000;

const plainText = (nodes: readonly TreeNode[]): string =>
  nodes
    .map((node) =>
      node.type === 'text'
        ? node.value
        : node.type === 'object'
          ? plainText(node.children as TreeNode[])
          : '',
    )
    .join('');

/** In the one spelling that the standard allows. */
function timestampOf([hours = '0', minutes, seconds, fraction = '']: readonly string[]): string {
  const clock = [hours, minutes, seconds].map((part) => part.padStart(2, '0')).join(':');
  return `${clock}.${fraction.padEnd(3, '0').slice(0, 3)}`;
}

function segmentOf(place: string, times: string, written: Omit<CueSource, 'settings'>): Segment {
  const isVtt = written.format === 'vtt';
  const markup = isVtt
    ? written.markup
        .replace(VOICE_TAG, '')
        .replace(NOT_A_VTT_TAG, '&lt;')
        .replaceAll('-->', '--&gt;')
        .trim()
    : written.markup;
  if (markup.split('<').length > MAX_TAGS) {
    throw transcriptError(place, `this cue has over ${MAX_TAGS} tags`);
  }
  const parts = TIMES.exec(times);
  const range = parts && `${timestampOf(parts.slice(1, 5))} --> ${timestampOf(parts.slice(5, 9))}`;
  const body = isVtt ? markup.replace(/\n{2,}/g, '\n') : '';
  const [cue] = new webvtt.WebVTTParser(ENTITIES).parse(`WEBVTT\n\n${range}\n${body}`).cues;
  if (!cue) {
    const example = isVtt ? '00:01:02.500 --> 00:01:04.000' : '00:01:02,500 --> 00:01:04,000';
    throw transcriptError(
      place,
      `cannot read the times ${quoted(times)}; write them like ${example}`,
    );
  }
  const text = isVtt ? plainText(cue.tree.children) : markup.replace(SRT_TAG, '');
  const settings = parts?.[9];
  const hasMore = text !== markup || settings || written.id || written.notes;
  return {
    start: Number(cue.startTime.toFixed(3)),
    end: Number(cue.endTime.toFixed(3)),
    text,
    ...(hasMore && { cue: { ...written, markup: isVtt ? body : markup, settings } }),
  };
}

/** What lies between two lines of times: the words of one cue, then the notes and id of the next. */
interface Between {
  readonly markup: string;
  readonly notes?: string;
  readonly id?: string;
}

function between(lines: readonly string[], format: Format, nextNumber?: number): Between {
  const last = lines.findLastIndex(Boolean);
  const standsAlone = !lines[last - 1] && last > 0;
  const isNumber = /^\d+$/.test(lines[last] ?? '');
  const isAdjacent = last === lines.length - 1;
  const isId =
    nextNumber !== undefined &&
    (isNumber
      ? (standsAlone && (isAdjacent || format === 'srt')) ||
        (isAdjacent && Number(lines[last]) === nextNumber)
      : format === 'vtt' && standsAlone && isAdjacent);
  const blocks = (isId ? lines.slice(0, last) : lines)
    .join('\n')
    .trimEnd()
    .split(/\n{2,}|^\n+/);
  const isNote = (block: string, index: number): boolean =>
    format === 'vtt' && index > 0 && VTT_NOTE.test(block);
  return {
    markup: blocks.filter((block, index) => block && !isNote(block, index)).join('\n'),
    notes: blocks.filter(isNote).join('\n\n') || undefined,
    id: isId && format === 'vtt' ? lines[last] : undefined,
  };
}

export function parseSubtitles(text: string, source: string): Transcript {
  const lines = text.split(/\r{0,2}\n|\r/).map((line) => line.trim());
  const starts = [...lines.keys()].filter((index) => MEANT_AS_TIMES.test(lines[index]));
  const format = /^webvtt/i.test(lines.find(Boolean) ?? '') ? 'vtt' : 'srt';
  let before = between(['', ...lines.slice(0, starts[0])], format, 1);
  if (format === 'srt' && before.markup !== '') {
    const problem =
      starts.length === 0
        ? "this has no times. Give Whisper's JSON, SRT or WebVTT"
        : `${quoted(before.markup)} stands before the first subtitle, and has no times`;
    throw transcriptError(source, problem);
  }
  const segments = starts.map((start, index) => {
    const { id, notes } = before;
    const next: number | undefined = starts[index + 1];
    before = between(lines.slice(start + 1, next), format, next && index + 2);
    const { markup } = before;
    return segmentOf(`${source}, line ${start + 1}`, lines[start], { format, markup, id, notes });
  });
  return { segments };
}
