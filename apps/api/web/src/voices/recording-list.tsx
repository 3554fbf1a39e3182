import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { api, type Speaker } from '../api.js';
import { Notice } from '../ui/feedback.js';
import { useObjectUrl, useTask } from '../ui/hooks.js';
import { IconButton } from '../ui/icon.js';

interface Props {
  profile: Speaker;
  onRemove(recording: { id: string; title: string }): void;
}

export function RecordingList({ profile: { speaker, recordings }, onRemove }: Props): VNode {
  const [playing, setPlaying] = useState<{ id: string; audio: Blob }>();
  const { error, run } = useTask();
  const stop = (): void => setPlaying(undefined);
  const play = (id: string): Promise<void> =>
    run(async () => setPlaying({ id, audio: await api.recording(speaker, id) }));

  return (
    <>
      <ul class="rows" aria-label="Recordings">
        {recordings.map(({ id, label, speechSeconds, addedAt }) => {
          const title = label ?? 'Recording';
          const day = new Date(addedAt).toLocaleDateString(undefined, { dateStyle: 'medium' });
          const isPlaying = playing?.id === id;
          return (
            <li key={id}>
              <IconButton
                icon={isPlaying ? 'stop' : 'play'}
                label={`${isPlaying ? 'Stop' : 'Play'} ${title}`}
                onClick={isPlaying ? stop : () => play(id)}
              />
              <span class="grow name">{title}</span>
              <span class="muted fine">
                {Math.floor(speechSeconds)} s · {day}
              </span>
              <IconButton
                icon="bin"
                label={`Remove ${title}`}
                onClick={() => onRemove({ id, title })}
              />
              {isPlaying && <Sound audio={playing.audio} onEnded={stop} />}
            </li>
          );
        })}
      </ul>
      <Notice>{error}</Notice>
    </>
  );
}

function Sound({ audio, onEnded }: { audio: Blob; onEnded(): void }): VNode {
  return <audio src={useObjectUrl(audio)} autoplay onEnded={onEnded} />;
}
