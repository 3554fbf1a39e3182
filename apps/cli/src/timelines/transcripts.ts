import { stat } from 'node:fs/promises';
import { WhospokeError } from '@whospoke/pipeline';
import { findTranscripts, readTranscript } from '@whospoke/pipeline/corpus';
import type { Transcript } from '@whospoke/pipeline/transcripts';
import { reportFailure } from '../terminal.js';

export interface TranscriptFlags {
  /** A file, a folder, or true for the one beside each recording. */
  readonly transcript?: string | true;
  readonly textEncoding?: string;
}

export interface TranscriptFile {
  readonly path: string;
  read(): Promise<Transcript>;
}

/**
 * The transcript that `--transcript` gives each recording. One that has none is reported and left
 * out. `roots` are the paths that the user typed.
 */
export async function transcriptsOf(
  recordings: readonly string[],
  roots: readonly string[],
  { transcript, textEncoding }: TranscriptFlags,
): Promise<Map<string, TranscriptFile>> {
  if (transcript === undefined) return new Map();
  const named = transcript === true ? undefined : transcript;
  if (named !== undefined && !(await stat(named)).isDirectory()) {
    if (recordings.length > 1) {
      throw new WhospokeError(
        'invalid-argument',
        'One transcript fits one recording. Give --transcript a folder, or nothing, to find each by name.',
      );
    }
    // Read now, so that a fault is told before the audio is worked on.
    const content = await readTranscript(named, { textEncoding });
    return new Map([[recordings[0], { path: named, read: async () => content }]]);
  }
  if (recordings.includes('-')) {
    throw new WhospokeError(
      'invalid-argument',
      'Standard input has no name. Give --transcript a file.',
    );
  }
  const found = await findTranscripts(recordings, { folder: named, roots });
  const message = `Found no .json, .vtt or .srt transcript of that name ${named ? `in ${named}` : 'beside it'}.`;
  for (const recording of recordings) {
    if (!found.has(recording)) reportFailure({ code: 'file-not-found', message }, recording);
  }
  return new Map(
    [...found].map(([recording, path]) => [
      recording,
      { path, read: () => readTranscript(path, { textEncoding }) },
    ]),
  );
}
