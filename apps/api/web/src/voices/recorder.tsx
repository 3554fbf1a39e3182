import { MIN_ENROLLMENT_SECONDS, SpeechMeter } from '@whospoke/pipeline';
import { clockTime } from '@whospoke/pipeline/formats';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { listen } from '../audio/microphone.js';
import { Take } from '../audio/take.js';
import { LevelMeter } from '../ui/feedback.js';
import { takeFocus } from '../ui/hooks.js';
import { Icon } from '../ui/icon.js';
import { SpeechProgress } from './speech-progress.js';

interface Props {
  /** Of speech that the profile already has. */
  savedSeconds: number;
  onSave(file: File): void;
  onDiscard(): void;
  onFailure(error: Error): void;
}

/** Records for as long as it is rendered. */
export function Recorder({ savedSeconds, onSave, onDiscard, onFailure }: Props): VNode {
  const [take] = useState(() => new Take());
  const [heard, setHeard] = useState<{ speechSeconds: number }>();

  useEffect(() => {
    const stop = new AbortController();
    const speech = new SpeechMeter();
    listen((samples) => {
      take.push(samples);
      speech.push(samples);
      setHeard({ speechSeconds: speech.seconds });
    }, stop.signal).catch(onFailure);

    return () => stop.abort();
  }, []);

  const seconds = savedSeconds + (heard?.speechSeconds ?? 0);
  const canSave = seconds > savedSeconds && seconds >= MIN_ENROLLMENT_SECONDS;
  return (
    <>
      <SpeechProgress seconds={seconds} />
      <div class="well stack">
        <p class="row">
          <span class={heard && 'on-air'}>
            {heard ? 'Recording' : 'Waiting for the microphone…'}
          </span>
          <span class="time">{clockTime(take.seconds, 0)}</span>
        </p>
        <LevelMeter level={take.level} />
        <p class="muted fine">Talk as you usually do, about anything, with nobody else speaking.</p>
        <div class="actions">
          <button
            ref={takeFocus}
            class="primary"
            aria-disabled={!canSave}
            onClick={async () => canSave && onSave(await take.file('Microphone'))}
          >
            <Icon name="stop" /> Stop and save
          </button>
          <button onClick={onDiscard}>Discard</button>
        </div>
      </div>
    </>
  );
}
