import { formatTimeline, type TimelineFormat } from '@whospoke/pipeline/formats';
import type { VNode } from 'preact';
import { DOWNLOADS } from '../../../src/protocol.js';
import type { DrawnTimeline } from '../api.js';

export function Downloads(props: { timeline: DrawnTimeline; filename: string }): VNode {
  function download(format: TimelineFormat): void {
    const { waveform, ...timeline } = props.timeline;
    const { type, suffix } = DOWNLOADS[format];
    const name = props.filename.replace(/(?<=.)\.\w+$/, '');
    const text = formatTimeline(timeline, format, { name, waveform });
    const href = URL.createObjectURL(new Blob([text], { type }));
    Object.assign(document.createElement('a'), { href, download: name + suffix }).click();
    URL.revokeObjectURL(href);
  }
  return (
    <div class="actions downloads" role="group" aria-label="Download">
      <span class="muted fine">Download</span>
      {Object.entries(DOWNLOADS).map(([format, { title }]) => (
        <button class="small" onClick={() => download(format as TimelineFormat)}>
          {title}
        </button>
      ))}
    </div>
  );
}
