import { speakerColors } from '@whospoke/pipeline/charts';
import { clockTime } from '@whospoke/pipeline/formats';
import type { VNode } from 'preact';
import { useEffect, useMemo, useReducer, useState } from 'preact/hooks';
import { Lanes, TalkTime, VoiceTitle } from '../conversation/charts.js';
import { TurnList } from '../conversation/turn-list.js';
import type { LiveOptions } from '../server/api.js';
import { queryClient } from '../server/queries.js';
import { announce } from '../ui/announcements.js';
import { LevelMeter, Notice } from '../ui/feedback.js';
import { takeFocus, useLeaveWarning } from '../ui/guards.js';
import { Icon } from '../ui/icon.js';
import { LiveStream } from './live-stream.js';

/** At first the waveform grows into an empty strip, instead of shrinking with every word. */
const MIN_SHOWN_SECONDS = 30;

interface Props {
  options: LiveOptions;
  /** With the conversation that it was saved as, even after a failure. */
  onEnd(conversation?: string): void;
}

export function Live({ options, onEnd }: Props): VNode {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const [stream] = useState(() => new LiveStream(redraw));
  const [firstOptions] = useState(options);
  useLeaveWarning(true);
  useEffect(() => {
    void stream.run(options).then((failure) => {
      if (failure) announce('error', failure);
      void queryClient.invalidateQueries();
      onEnd(stream.conversation);
    });
    return () => stream.stop();
  }, []);

  const { take, isStopping, lagSeconds, speakingNow } = stream;
  const { seconds } = take.info;
  // The charts of a long session cost too much to draw for every chunk.
  const { timeline, waveform } = useMemo(() => {
    const duration = Math.max(seconds, MIN_SHOWN_SECONDS);
    return { timeline: { ...stream.timeline(), duration }, waveform: stream.waveform.envelope() };
  }, [Math.floor(2 * seconds), speakingNow.map(({ speaker }) => speaker).join()]);
  const colorOf = speakerColors(timeline);

  function idleText(): string {
    if (isStopping) return 'Finishing…';
    if (lagSeconds) return 'Waiting for the server…';
    return seconds > 0 ? 'Listening…' : 'Waiting for the microphone…';
  }
  return (
    <>
      <header class="row">
        <h2 class={isStopping ? '' : 'on-air'}>Live</h2>
        <span class="time grow">{clockTime(seconds, 0)}</span>
        <button
          ref={takeFocus}
          class="primary"
          aria-disabled={isStopping}
          onClick={() => stream.stop()}
        >
          <Icon name="stop" /> Stop
        </button>
      </header>
      <p class="muted fine">The server keeps this session, with its audio, until you erase it.</p>
      {lagSeconds && (
        <Notice tone="warning">
          The server has fallen behind. This browser keeps the audio until the server has it.
        </Notice>
      )}
      {JSON.stringify(options) !== JSON.stringify(firstOptions) && (
        <Notice tone="warning">Your new choices apply the next time you go live.</Notice>
      )}
      <section class="card stack" aria-label="Timeline">
        <div class="row wrap">
          <p class="now grow" role="status" aria-label="Speaking now">
            {speakingNow.length === 0 || isStopping ? (
              <span class="muted">{idleText()}</span>
            ) : (
              speakingNow.map((owner) => <VoiceTitle key={owner.voice} {...{ owner, colorOf }} />)
            )}
          </p>
          <LevelMeter level={isStopping ? 0 : take.level} />
        </div>
        <Lanes timeline={timeline} waveform={waveform} />
      </section>
      <div class="columns">
        <TalkTime timeline={timeline} />
        <TurnList timeline={timeline} newestFirst />
      </div>
    </>
  );
}
