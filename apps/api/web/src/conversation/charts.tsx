import type { Timeline } from '@whospoke/pipeline';
import { pieSvg, speakerColors, timeAxisSvg, waveformSvg } from '@whospoke/pipeline/charts';
import { clockTime, percent } from '@whospoke/pipeline/formats';
import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { DrawnTimeline } from '../api.js';

/** The chart functions escape every name that they draw. */
function Chart({ svg }: { svg: string }): VNode {
  return <div class="chart" dangerouslySetInnerHTML={{ __html: svg }} />;
}

/** `children` lie over the waveform. */
export function WaveformChart(props: {
  timeline: DrawnTimeline;
  children?: ComponentChildren;
}): VNode {
  const { timeline, children } = props;
  const svg = useMemo(() => waveformSvg(timeline, timeline.waveform), [timeline]);
  return (
    <div>
      <div class="waveform">
        <Chart svg={svg} />
        {children}
      </div>
      <Chart svg={timeAxisSvg(timeline.duration)} />
    </div>
  );
}

export function Voice({ speaker, color }: { speaker: string | null; color: string }): VNode {
  return (
    <span class="voice grow">
      <span class="swatch" style={{ background: color }} />
      <span class={speaker === null ? 'name muted' : 'name'}>{speaker ?? 'Unknown voice'}</span>
    </span>
  );
}

export function TalkTime({ timeline }: { timeline: Timeline }): VNode {
  const colorOf = speakerColors(timeline);
  return (
    <section class="card stack talk-time" aria-label="Talk time">
      <h3>Talk time</h3>
      {timeline.speakers.length === 0 ? (
        <p class="muted">Nobody has spoken.</p>
      ) : (
        <Chart svg={pieSvg(timeline, colorOf)} />
      )}
      <ul class="legend">
        {timeline.speakers.map(({ speaker, seconds, share }) => (
          <li key={speaker}>
            <Voice speaker={speaker} color={colorOf(speaker)} />
            <span class="time">{clockTime(seconds, 0)}</span>
            <span class="share">{percent(share)}</span>
          </li>
        ))}
      </ul>
    </section>
  );
}
