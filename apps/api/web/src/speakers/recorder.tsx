import { MIN_ENROLLMENT_SECONDS, SpeechMeter, WANTED_ENROLLMENT_SECONDS } from '@whospoke/pipeline';
import { clockTime } from '@whospoke/pipeline/formats';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Take, type TakeInfo } from '../audio/take.js';
import { LevelMeter } from '../ui/feedback.js';
import { takeFocus } from '../ui/guards.js';
import { Icon } from '../ui/icon.js';

interface Props {
  name: string;
  /** Of speech that the profile already has. */
  savedSeconds: number;
  /** With the take if it is to be saved now. Otherwise it waits among the unsaved ones. */
  onEnd(outcome: { take?: TakeInfo; error?: Error }): void;
}

/** Records for as long as it is rendered. */
export function Recorder({ name, savedSeconds, onEnd }: Props): VNode {
  const [take] = useState(() => new Take('Microphone', name));
  const [stop] = useState(() => new AbortController());
  const [heard, setHeard] = useState<{ speechSeconds: number }>();

  useEffect(() => {
    const speech = new SpeechMeter();
    function count(samples: Float32Array): void {
      speech.push(samples);
      setHeard({ speechSeconds: speech.seconds });
    }
    take.hold(() => take.record(count, stop.signal)).catch((error: Error) => onEnd({ error }));
    return () => stop.abort();
  }, []);

  function save(): void {
    stop.abort();
    onEnd({ take: take.info });
  }

  const seconds = savedSeconds + (heard?.speechSeconds ?? 0);
  // Even for someone who has enough, as the meter may take the first moments of music for speech.
  const canSave = seconds - savedSeconds >= MIN_ENROLLMENT_SECONDS;
  return (
    <>
      <SpeechProgress seconds={seconds} />
      <div class="well stack">
        <p class="row">
          <span class={heard && 'on-air'}>
            {heard ? 'Recording' : 'Waiting for the microphone…'}
          </span>
          <span class="time">{clockTime(take.info.seconds, 0)}</span>
        </p>
        <LevelMeter level={take.level} />
        <p class="muted fine">
          Talk as you usually do, for {MIN_ENROLLMENT_SECONDS} s or more, with nobody else speaking.
        </p>
        <div class="actions">
          <button
            ref={takeFocus}
            class="primary"
            aria-disabled={!canSave}
            onClick={() => canSave && save()}
          >
            <Icon name="stop" /> Stop and save
          </button>
          <button onClick={() => onEnd({})}>Stop for now</button>
        </div>
      </div>
    </>
  );
}

export function SpeechProgress({ seconds }: { seconds: number }): VNode {
  const wanted = Math.ceil(WANTED_ENROLLMENT_SECONDS - seconds);
  return (
    <label class={`meter ${wanted > 0 ? '' : 'enough'}`}>
      <span class="row">
        <strong>{Math.floor(seconds)} s of speech</strong>
        <span class="muted">{wanted > 0 ? `${wanted} s more wanted` : 'Enough to go on'}</span>
      </span>
      <progress max={WANTED_ENROLLMENT_SECONDS} value={seconds} />
    </label>
  );
}
