import { checkChoice } from '../core/checks.js';
import { UNKNOWN_LABEL, voiceLabels, type Span } from '../core/timeline.js';
import { formatHtml, type NameHtml } from '../formats/html.js';
import {
  escapeSrt,
  escapeVtt,
  formatSrt,
  formatVtt,
  voiceTag,
  type Cue,
} from '../formats/subtitles.js';
import { formatText, turnText } from '../formats/text.js';
import {
  fileText,
  TIMELINE_FILES,
  type FileType,
  type FormatOptions,
} from '../formats/timeline.js';
import { clockTime } from '../text/clock.js';
import { escapeHtml, jsonText, terminalText } from '../text/escape.js';
import type { Attribution, CueSource, LabeledSegment, LabeledTranscript } from './transcript.js';

/** One voice's paragraph ends at a pause this long, or once it has this many characters. */
const PARAGRAPH_BREAK = { pauseSeconds: 3, characters: 800 };

interface Paragraph extends Span, Attribution {
  readonly label: string;
  readonly text: string;
}

function labelerOf({ turns }: LabeledTranscript): (owner: Attribution) => string {
  const labelFor = voiceLabels(turns);
  return ({ speaker, voice }) => (voice === null ? UNKNOWN_LABEL : labelFor({ speaker, voice }));
}

/** Chinese and Japanese run on without a space. */
const ENDS_UNSPACED = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\uff00-\uff65]$/u;

function paragraphsOf(transcript: LabeledTranscript): Paragraph[] {
  const labelFor = labelerOf(transcript);
  const paragraphs: Paragraph[] = [];
  for (const segment of transcript.segments) {
    const { start, end, speaker, voice } = segment;
    const text = segment.text.trim().replace(/[\t\n\r ]+/g, ' ');
    if (text === '') continue;
    const last = paragraphs.at(-1);
    const goesOn =
      last?.voice === voice &&
      start - last.end < PARAGRAPH_BREAK.pauseSeconds &&
      last.text.length < PARAGRAPH_BREAK.characters;
    if (goesOn) {
      const space = ENDS_UNSPACED.test(last.text) && !/^\s/.test(segment.text) ? '' : ' ';
      paragraphs[paragraphs.length - 1] = { ...last, end, text: last.text + space + text };
    } else paragraphs.push({ start, end, speaker, voice, label: labelFor(segment), text });
  }
  return paragraphs;
}

function cuesOf(transcript: LabeledTranscript, format: CueSource['format']): Cue[] {
  const labelFor = labelerOf(transcript);
  const escape = format === 'vtt' ? escapeVtt : escapeSrt;
  const cueOf = (segment: LabeledSegment): Cue => {
    const { start, end, text, cue } = segment;
    const source = cue?.format === format ? cue : undefined;
    const label = labelFor(segment);
    const name = format === 'vtt' ? voiceTag(label) : `${escape(terminalText(label))}: `;
    // An empty line would end the cue.
    const lines = (source?.markup ?? escape(text)).split(/[\r\n]/).map((line) => line.trim());
    return {
      ...source,
      start,
      end: Math.max(start, end),
      markup: name + lines.filter(Boolean).join('\n'),
    };
  };
  return transcript.segments.filter(({ text }) => text.trim() !== '').map(cueOf);
}

const escapeMarkdown = (text: string): string =>
  text.replace(/[\\`*_[\]<>~|$#]|&(?=#?\w+;)/g, '\\$&');

function formatMarkdown(transcript: LabeledTranscript, { name }: FormatOptions): string[] {
  const paragraphs = paragraphsOf(transcript).flatMap(({ start, label, text }) => [
    '',
    `**${escapeMarkdown(terminalText(label))}** (${clockTime(start, 0)}): ${escapeMarkdown(text)}`,
  ]);
  return [`# ${escapeMarkdown(terminalText(name))}`, ...paragraphs];
}

function wordsSection(transcript: LabeledTranscript, nameOf: NameHtml): string {
  const rows = paragraphsOf(transcript).map(({ start, speaker, voice, label, text }) => {
    const name = voice === null ? label : nameOf({ speaker, voice });
    return `<span>${name}</span><span class="muted">${clockTime(start, 0)}</span><p dir="auto">${escapeHtml(text)}</p>`;
  });
  return `<section><h2>Transcript</h2><div class="words">${rows.join('\n')}</div></section>`;
}

const paragraphLine = (paragraph: Paragraph): string =>
  `${turnText(paragraph)}: ${terminalText(paragraph.text)}`;

const FORMATS = {
  text: (transcript) => formatText(transcript, paragraphsOf(transcript).map(paragraphLine)),
  json: (transcript) => [jsonText(transcript)],
  srt: (transcript) => formatSrt(cuesOf(transcript, 'srt')),
  vtt: (transcript) => formatVtt(cuesOf(transcript, 'vtt')),
  markdown: formatMarkdown,
  html: (transcript, { name, waveform }) => [
    formatHtml(transcript, name, waveform, (nameOf) => wordsSection(transcript, nameOf)),
  ],
} satisfies Record<string, (transcript: LabeledTranscript, options: FormatOptions) => string[]>;

export type TranscriptFormat = keyof typeof FORMATS;
export const TRANSCRIPT_FORMATS = Object.keys(FORMATS) as readonly TranscriptFormat[];

/** How a file in each format is named and served. */
export const TRANSCRIPT_FILES: Readonly<Record<TranscriptFormat, FileType>> = {
  ...TIMELINE_FILES,
  markdown: { extension: '.md', mediaType: 'text/markdown' },
};

/**
 * A transcript with its speakers, as the whole text of a file.
 *
 * @example
 * formatTranscript(labelTranscript(timeline, transcript), 'markdown', { name: 'Episode 12' });
 */
export function formatTranscript(
  transcript: LabeledTranscript,
  format: TranscriptFormat,
  options: FormatOptions,
): string {
  checkChoice('The format of a transcript', format, TRANSCRIPT_FORMATS);
  return fileText(FORMATS[format](transcript, options));
}
