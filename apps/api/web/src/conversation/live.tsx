import { speakerColors } from '@whospoke/pipeline/charts';
import { clockTime } from '@whospoke/pipeline/formats';
import type { VNode } from 'preact';
import { useEffect, useReducer, useState } from 'preact/hooks';
import type { DrawnTimeline, TrackChoices } from '../api.js';
import { LevelMeter, Notice } from '../ui/feedback.js';
import { takeFocus } from '../ui/hooks.js';
import { Icon } from '../ui/icon.js';
import { TalkTime, Voice, WaveformChart } from './charts.js';
import { LiveStream } from './live-stream.js';
import { TurnList } from './turn-list.js';

/** At first the waveform grows into an empty strip, instead of shrinking with every word. */
const MIN_SHOWN_SECONDS = 30;

interface Props {
  query: TrackChoices;
  /** With whatever was heard, even after a failure. */
  onEnd(heard: { file: File; timeline: DrawnTimeline } | undefined, failure?: string): void;
}

export function Live({ query, onEnd }: Props): VNode {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const [stream] = useState(() => new LiveStream(redraw));
  const [firstQuery] = useState(query);
  const { take, current } = stream;

  useEffect(() => {
    async function end(failure?: string): Promise<void> {
      const timeline = stream.timeline();
      const isWorthKeeping = timeline.turns.length > 0 || (!failure && take.seconds > 0);
      onEnd(
        isWorthKeeping ? { file: await take.file('Live session'), timeline } : undefined,
        failure,
      );
    }
    stream.run(query).then(
      () => end(),
      (error: Error) => end(error.message),
    );

    return () => stream.stop();
  }, []);

  const timeline = stream.timeline();
  const idle = take.seconds > 0 ? 'Listening…' : 'Waiting for the microphone…';
  return (
    <div class="conversation stack">
      <header class="row">
        <h2 class="on-air">Live</h2>
        <span class="time grow">{clockTime(take.seconds, 0)}</span>
        <button ref={takeFocus} class="primary" onClick={() => stream.stop()}>
          <Icon name="stop" /> Stop
        </button>
      </header>
      {JSON.stringify(query) !== JSON.stringify(firstQuery) && (
        <Notice tone="warning">Your new choices apply the next time you go live.</Notice>
      )}
      <section class="card stack" aria-label="Timeline">
        <div class="row">
          <p class="now grow" role="status" aria-label="Speaking now">
            {current ? (
              <Voice speaker={current.speaker} color={speakerColors(timeline)(current.speaker)} />
            ) : (
              <span class="muted">{idle}</span>
            )}
          </p>
          <LevelMeter level={take.level} />
        </div>
        <WaveformChart
          timeline={{ ...timeline, duration: Math.max(timeline.duration, MIN_SHOWN_SECONDS) }}
        />
      </section>
      <div class="columns">
        <TalkTime timeline={timeline} />
        <TurnList timeline={timeline} newestFirst />
      </div>
    </div>
  );
}
