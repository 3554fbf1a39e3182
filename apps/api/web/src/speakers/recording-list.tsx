import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { speakers, type Speaker } from '../server/api.js';
import { Confirmation } from '../ui/dialog.js';
import { dateAndTime, Notice } from '../ui/feedback.js';
import { IconButton } from '../ui/icon.js';

export function RecordingList({ profile: { speaker, recordings } }: { profile: Speaker }): VNode {
  const [playing, setPlaying] = useState<string>();
  const [removing, setRemoving] = useState<{ id: string; title: string }>();
  const [message, setMessage] = useState<string>();

  function play(id?: string, failure?: string): void {
    setPlaying(id);
    setMessage(failure);
  }
  function remove(id: string, title: string): void {
    if (recordings.length > 1) setRemoving({ id, title });
    else setMessage('That is the only recording. Add another first, or delete the speaker.');
  }

  return (
    <>
      <ul class="rows" aria-label="Recordings" tabIndex={-1}>
        {recordings.map(({ id, label, speechSeconds, addedAt }) => {
          const title = label ?? 'Recording';
          const isPlaying = playing === id;
          return (
            <li key={id}>
              <IconButton
                icon={isPlaying ? 'stop' : 'play'}
                label={`${isPlaying ? 'Stop' : 'Play'} ${title}`}
                onClick={() => play(isPlaying ? undefined : id)}
              />
              <span class="grow">
                <span class="name">{title}</span>
                <span class="muted fine">
                  {Math.floor(speechSeconds)} s · {dateAndTime(addedAt)}
                </span>
              </span>
              <IconButton icon="bin" label={`Remove ${title}`} onClick={() => remove(id, title)} />
              {isPlaying && (
                <audio
                  src={speakers.recordingUrl(speaker, id)}
                  autoplay
                  onEnded={() => play()}
                  onError={() => play(undefined, `${title} could not be played.`)}
                />
              )}
            </li>
          );
        })}
      </ul>
      <Notice tone="warning">{message}</Notice>
      {removing && (
        <Confirmation
          question="Erase this recording for good?"
          verb="Erase"
          onConfirm={() => speakers.removeRecording(speaker, removing.id)}
          onClose={() => setRemoving(undefined)}
        >
          <span class="name">{removing.title}</span>
        </Confirmation>
      )}
    </>
  );
}
