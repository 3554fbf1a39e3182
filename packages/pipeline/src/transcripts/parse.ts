import { WhospokeError } from '../core/errors.js';
import { parseSubtitles } from './subtitles.js';
import { MAX_TRANSCRIPT_CHARACTERS, transcriptError, type Transcript } from './transcript.js';
import { parseWhisper } from './whisper.js';

/**
 * Reads Whisper's JSON, SRT or WebVTT, whichever the text is. Messages call it `source`.
 *
 * @example
 * const { segments } = parseTranscript(await file.text(), file.name);
 */
export function parseTranscript(text: string, source: string = 'The transcript'): Transcript {
  if (text.length > MAX_TRANSCRIPT_CHARACTERS) {
    const limit = MAX_TRANSCRIPT_CHARACTERS.toLocaleString('en');
    throw new WhospokeError(
      'limit-exceeded',
      `${source} is over the limit of ${limit} characters.`,
    );
  }
  const content = text.replace(/^\ufeff+/, '');
  if (content.trim() === '') throw transcriptError(source, 'this is empty');
  const isJson =
    /^\s*(\{|\[\s*[{\]])/.test(content) || (/\.json$/i.test(source) && !content.includes('-->'));
  return isJson ? parseWhisper(content, source) : parseSubtitles(content, source);
}
