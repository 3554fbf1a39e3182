import type { Timeline, VoiceTurn } from '@whospoke/pipeline';
import {
  laneSvg,
  pieSvg,
  speakerColors,
  timeAxisSvg,
  waveformSvg,
  type Envelope,
  type SpeakerColors,
} from '@whospoke/pipeline/charts';
import { clockTime, percent } from '@whospoke/pipeline/formats';
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { IconButton } from '../ui/icon.js';
import type { Player } from './player.js';

const KEY_STEP_SECONDS: Record<string, number> = { ArrowLeft: -5, ArrowRight: 5 };
const NO_WAVEFORM: Envelope = { secondsPerPeak: 1, peaks: [] };

/** The chart functions escape every name that they draw. */
function Chart({ svg, kind = '' }: { svg: string; kind?: string }): VNode {
  return <div class={`chart ${kind}`} dangerouslySetInnerHTML={{ __html: svg }} />;
}

export function VoiceTitle(props: {
  owner: Pick<VoiceTurn, 'speaker' | 'voice'>;
  colorOf: SpeakerColors;
}): VNode {
  const { speaker, voice } = props.owner;
  return (
    <span class="voice">
      <span class="swatch" style={{ background: props.colorOf(speaker, voice) }} />
      <span class="name">{speaker}</span>
    </span>
  );
}

interface LanesProps {
  timeline: Timeline;
  waveform?: Envelope;
  /** How many screens wide. */
  zoom?: number;
  player?: Player;
}

/** The waveform over a lane for each voice, so that overlap shows. */
export function Lanes({ timeline, waveform, zoom = 1, player }: LanesProps): VNode {
  const { duration, turns, speakers } = timeline;
  const drawing = useMemo(() => {
    const colorOf = speakerColors(timeline);
    // By first appearance, so that lanes stay put through corrections and while a session grows.
    const order = [...new Set(turns.map(({ voice }) => voice))];
    const rows = speakers.toSorted((a, b) => order.indexOf(a.voice) - order.indexOf(b.voice));
    return (
      <>
        <Chart kind="waveform" svg={waveformSvg(timeline, waveform ?? NO_WAVEFORM, colorOf)} />
        {rows.map((row) => (
          <div key={row.voice} class="lane">
            <VoiceTitle owner={row} colorOf={colorOf} />
            <Chart svg={laneSvg(timeline, row, colorOf)} />
          </div>
        ))}
      </>
    );
  }, [timeline, waveform]);
  const axis = useMemo(() => <Chart svg={timeAxisSvg(duration, zoom)} />, [duration, zoom]);

  const view = useRef<HTMLDivElement>(null);
  const position = Math.min(player?.position ?? 0, duration);
  function reveal(isForced: boolean): void {
    const { scrollLeft, scrollWidth, clientWidth } = view.current!;
    const x = (position / duration) * scrollWidth;
    const isSeen = scrollLeft <= x && x <= scrollLeft + clientWidth;
    if (isForced || !isSeen) view.current!.scrollLeft = x - clientWidth / 4;
  }
  useLayoutEffect(() => reveal(true), [zoom]);
  useLayoutEffect(() => void (zoom > 1 && reveal(false)), [position]);

  return (
    <div ref={view} class="lanes">
      <div style={{ width: `${100 * zoom}%` }}>
        {axis}
        {drawing}
        {player && (
          <>
            <input
              type="range"
              aria-label="Position"
              aria-valuetext={clockTime(position, 0)}
              max={duration}
              step="any"
              value={position}
              onInput={({ currentTarget }) => player.seek(currentTarget.valueAsNumber)}
              onKeyDown={(event) => {
                const step = KEY_STEP_SECONDS[event.key];
                if (step) player.seek(Math.max(0, Math.min(duration, position + step)));
                if (event.key === ' ' && player.canPlay) player.toggle();
                if (step || event.key === ' ') event.preventDefault();
              }}
            />
            <div class="playhead" style={{ left: `${(100 * position) / duration}%` }} />
          </>
        )}
      </div>
    </div>
  );
}

interface TalkTimeProps {
  timeline: Timeline;
  /** The voices that have no name. */
  unnamed?: readonly string[];
  onVoice?(voice: string): void;
  /** Goes beside the heading. */
  children?: ComponentChildren;
}

export function TalkTime({ timeline, unnamed, onVoice, children }: TalkTimeProps): VNode {
  const colorOf = useMemo(() => speakerColors(timeline), [timeline]);
  const pie = useMemo(() => pieSvg(timeline, colorOf), [timeline]);

  function control(voice: string, title: string | null): VNode | undefined {
    if (!onVoice) return undefined;
    const open = (): void => onVoice(voice);
    return unnamed?.includes(voice) ? (
      <button class="small" aria-label={`Name ${title}`} onClick={open}>
        Name
      </button>
    ) : (
      <IconButton icon="next" label={`About ${title}`} onClick={open} />
    );
  }
  return (
    <section class="card stack talk-time" aria-label="Talk time" tabIndex={-1}>
      <header class="row">
        <h3>Talk time</h3>
        {children}
      </header>
      <div class="shares">
        {timeline.speakers.length === 0 ? (
          <p class="muted">Nobody has spoken.</p>
        ) : (
          <Chart svg={pie} />
        )}
        <ul class="legend">
          {timeline.speakers.map((row) => (
            <li key={row.voice}>
              <div class="who">
                <VoiceTitle owner={row} colorOf={colorOf} />
                <span class="time">
                  {clockTime(row.seconds, 0)} · {percent(row.share)}
                </span>
              </div>
              {control(row.voice, row.speaker)}
            </li>
          ))}
        </ul>
      </div>
    </section>
  );
}
