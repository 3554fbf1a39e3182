import { TIMELINE_FILES, formatTimeline, type TimelineFormat } from '@whospoke/pipeline/formats';
import type { VNode } from 'preact';
import type { DrawnTimeline } from '../api.js';

const TITLES: Record<TimelineFormat, string> = {
  html: 'Web page',
  csv: 'CSV',
  json: 'JSON',
  text: 'Text',
  rttm: 'RTTM',
  vtt: 'WebVTT',
  srt: 'SRT',
  audacity: 'Audacity',
  events: 'Events',
};

export function Downloads(props: { timeline: DrawnTimeline; filename: string }): VNode {
  function download(format: TimelineFormat): void {
    const { waveform, ...timeline } = props.timeline;
    const { extension, mediaType } = TIMELINE_FILES[format];
    const name = props.filename.replace(/(?<=.)\.\w+$/, '');
    const text = formatTimeline(timeline, format, { name, waveform, saved: true });
    const href = URL.createObjectURL(new Blob([text], { type: mediaType }));
    Object.assign(document.createElement('a'), { href, download: name + extension }).click();
    URL.revokeObjectURL(href);
  }
  return (
    <div class="actions downloads" role="group" aria-label="Download">
      <span class="muted fine">Download</span>
      {Object.entries(TITLES).map(([format, title]) => (
        <button class="small" onClick={() => download(format as TimelineFormat)}>
          {title}
        </button>
      ))}
    </div>
  );
}
