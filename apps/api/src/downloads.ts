// Timelines and transcripts as the files that a client asks for, and transcripts as it sends them.
import { readFile } from 'node:fs/promises';
import { WhospokeError, type SavedTranscript, type Timeline } from '@whospoke/pipeline';
import { decodeText } from '@whospoke/pipeline/corpus';
import {
  formatTimeline,
  TIMELINE_FORMATS,
  type FormatOptions,
  type TimelineFormat,
} from '@whospoke/pipeline/formats';
import {
  formatTranscript,
  labelTranscript,
  MAX_TRANSCRIPT_CHARACTERS,
  parseTranscript,
  TRANSCRIPT_FILES,
  TRANSCRIPT_FORMATS,
  type Transcript,
  type TranscriptFormat,
} from '@whospoke/pipeline/transcripts';
import { TIMELINE_FILES } from '@whospoke/pipeline/formats';
import type { Response } from 'express';
import { z } from 'zod';
import { HttpError, invalid } from './problems.js';
import type { Responses } from './routing.js';
import type { Upload } from './upload.js';

export type Format = TimelineFormat | TranscriptFormat;

export const FILES = { ...TIMELINE_FILES, ...TRANSCRIPT_FILES };

/** For OpenAPI. */
export function filesOf(
  formats: readonly Format[],
  schema: z.ZodType,
  description: string,
): Responses {
  const texts = formats.map((format) => [FILES[format].mediaType, { schema: z.string() }]);
  return {
    200: { description, content: { ...Object.fromEntries(texts), 'application/json': { schema } } },
  };
}

export function checkFormat(format: Format, hasTranscript: boolean): void {
  const formats: readonly Format[] = hasTranscript ? TRANSCRIPT_FORMATS : TIMELINE_FORMATS;
  if (formats.includes(format)) return;
  throw invalid(`The ${format} format ${hasTranscript ? 'holds no words' : 'needs a transcript'}.`);
}

/** With a transcript, its words are sent, with their speakers. */
export function sendTimeline(
  response: Response,
  timeline: Timeline,
  {
    format,
    transcript,
    excerpt,
    ...rest
  }: FormatOptions & { format: Format; transcript?: Transcript; excerpt?: boolean },
): void {
  const options = { ...rest, saved: true };
  const text = transcript
    ? formatTranscript(
        labelTranscript(timeline, transcript, { excerpt }),
        format as TranscriptFormat,
        options,
      )
    : formatTimeline(timeline, format as TimelineFormat, options);
  response.type(FILES[format].mediaType).send(text);
}

export async function readTranscript(
  { content, bytes, filename }: Upload,
  { name = filename ?? 'transcript', textEncoding }: { name?: string; textEncoding?: string },
): Promise<{ file: SavedTranscript; transcript: Transcript }> {
  if (bytes > MAX_TRANSCRIPT_CHARACTERS) {
    const message = `A transcript may be ${MAX_TRANSCRIPT_CHARACTERS / 2 ** 20} MB at most.`;
    throw new WhospokeError('limit-exceeded', message);
  }
  const encoded = typeof content === 'string' ? await readFile(content) : content;
  const text = await decodeText(encoded, name, { textEncoding }).catch((error: WhospokeError) => {
    if (error.code !== 'invalid-list') throw error;
    throw new HttpError(
      422,
      'invalid-transcript',
      `${name} cannot be read as text. Save it as UTF-8.`,
      {
        hint: 'Or name its encoding, as in textEncoding=windows-1252.',
      },
    );
  });
  return { file: { name, text }, transcript: parseTranscript(text, name) };
}
