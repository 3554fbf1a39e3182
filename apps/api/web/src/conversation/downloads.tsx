import { TIMELINE_FORMATS } from '@whospoke/pipeline/formats';
import { TRANSCRIPT_FORMATS } from '@whospoke/pipeline/transcripts';
import type { VNode } from 'preact';
import { conversations } from '../server/api.js';

const PARTS = {
  timeline: { title: 'Download the turns', formats: TIMELINE_FORMATS },
  transcript: { title: 'Download the transcript', formats: TRANSCRIPT_FORMATS },
};

/** Any other format goes by its name in capitals. */
const TITLES: Record<string, string> = {
  html: 'Web page',
  text: 'Text',
  vtt: 'WebVTT',
  audacity: 'Audacity',
  events: 'Events',
  markdown: 'Markdown',
};

/** The server writes the files, so they hold every correction. */
export function Downloads({ id, part }: { id: string; part: keyof typeof PARTS }): VNode {
  const { title, formats } = PARTS[part];
  return (
    <div class="actions downloads" role="group" aria-label={title}>
      <span class="muted fine">{title}</span>
      {formats.map((format) => (
        <a
          key={format}
          class="button small"
          href={conversations.downloadUrl(id, part, format)}
          download
        >
          {TITLES[format] ?? format.toUpperCase()}
        </a>
      ))}
    </div>
  );
}
