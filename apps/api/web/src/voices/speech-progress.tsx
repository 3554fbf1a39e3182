import { WANTED_ENROLLMENT_SECONDS } from '@whospoke/pipeline';
import type { VNode } from 'preact';

export function SpeechProgress({ seconds }: { seconds: number }): VNode {
  const wanted = Math.ceil(WANTED_ENROLLMENT_SECONDS - seconds);
  return (
    <label class={`speech ${wanted > 0 ? '' : 'enough'}`}>
      <span class="row">
        <strong>{Math.floor(seconds)} s of speech</strong>
        <span class="muted">{wanted > 0 ? `${wanted} s more wanted` : 'Enough to go on'}</span>
      </span>
      <progress max={WANTED_ENROLLMENT_SECONDS} value={seconds} />
    </label>
  );
}
