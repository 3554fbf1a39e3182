import { basename, extname, join } from 'node:path';
import { WhospokeError, type Timeline } from '@whospoke/pipeline';
import {
  formatTimeline,
  terminalLines,
  TIMELINE_FORMATS,
  type FormatOptions,
  type TimelineFormat,
} from '@whospoke/pipeline/formats';
import { makeFolder } from '@whospoke/pipeline/node';
import type { Transcript, TranscriptFormat } from '@whospoke/pipeline/transcripts';
import { Option, type Command } from 'commander';
import { addFormatOptions, textEncodingOption } from '../options.js';
import { chosenFormat as formatOf, extensionOf, type FormatFlags } from '../output-format.js';
import { nonEmpty } from '../values.js';
import type { TranscriptFlags } from './transcripts.js';

export type OutputFormat = TimelineFormat | TranscriptFormat;
const OUTPUT_FORMATS: readonly OutputFormat[] = [...TIMELINE_FORMATS, 'markdown'];

export interface OutputFlags extends FormatFlags<OutputFormat>, TranscriptFlags {
  readonly outputDir?: string;
  readonly force?: boolean;
  /** Where it is given, the timeline ends before the recording does. */
  readonly end?: number;
}

export function addOutputOptions(command: Command): Command {
  return addFormatOptions(command, OUTPUT_FORMATS)
    .addOption(
      new Option('--output-dir <folder>', 'write a file per recording, named after it')
        .argParser(nonEmpty)
        .conflicts('output'),
    )
    .option('--force', 'let --output-dir replace files that have other content')
    .option(
      '--transcript [path]',
      'put speakers on this Whisper JSON, SRT or WebVTT; given a folder or nothing, on the one named after each recording',
      nonEmpty,
    )
    .addOption(textEncodingOption());
}

/** The format that the user asked for, which must hold words if, and only if, there are some. */
export async function chosenFormat(flags: OutputFlags): Promise<OutputFormat | undefined> {
  const format = formatOf(flags, OUTPUT_FORMATS);
  if (flags.transcript === undefined) {
    if (format !== 'markdown') return format;
    throw new WhospokeError('invalid-argument', 'The markdown format needs --transcript.');
  }
  const { TRANSCRIPT_FORMATS } = await import('@whospoke/pipeline/transcripts');
  if (TRANSCRIPT_FORMATS.some((name) => name === (format ?? 'text'))) return format ?? 'text';
  throw new WhospokeError(
    'invalid-argument',
    `The ${format} format holds no words. With --transcript, choose from ${TRANSCRIPT_FORMATS.join(', ')}.`,
  );
}

/** A timeline, with its words if there are any, in the format that `chosenFormat` allowed. */
export async function outputText(
  timeline: Timeline,
  transcript: Transcript | undefined,
  format: OutputFormat,
  options: FormatOptions & OutputFlags,
): Promise<string> {
  if (!transcript) return formatTimeline(timeline, format as TimelineFormat, options);
  const { formatTranscript, labelTranscript } = await import('@whospoke/pipeline/transcripts');
  const labeled = labelTranscript(timeline, transcript, { excerpt: options.end !== undefined });
  const text = formatTranscript(labeled, format as TranscriptFormat, options);
  // A file gets the words exactly, but they may not steer a terminal.
  return process.stdout.isTTY && !options.saved ? terminalLines(text) : text;
}

export const recordingName = (file: string): string => basename(file, extname(file));

/** Each recording's output file. Makes the folder. */
export function filesIn(
  folder: string,
  files: readonly string[],
  format: OutputFormat,
): Map<string, string> {
  makeFolder(folder);
  return new Map(
    files.map((file) => [file, join(folder, recordingName(file) + extensionOf(format))]),
  );
}

/** Refuses recordings that the output would not tell apart. */
export function checkDistinctNames(files: readonly string[]): void {
  const byName = new Map<string, string>();
  for (const file of files) {
    const name = recordingName(file).normalize().toLowerCase();
    const namesake = byName.get(name);
    if (namesake !== undefined) {
      throw new WhospokeError(
        'invalid-argument',
        `${namesake} and ${file} would have one name in the output. Run them apart, or print JSON.`,
      );
    }
    byName.set(name, file);
  }
}
