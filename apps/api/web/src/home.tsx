import type { VNode } from 'preact';
import { loadDemo } from './demo.js';
import { useAction } from './server/queries.js';
import { Busy, Notice } from './ui/feedback.js';

interface Props {
  /** Nobody is enrolled. */
  isNew: boolean;
  starters: VNode;
  onFiles(files: File[]): void;
  onEnroll(): void;
}

export function Home({ isNew, starters, onFiles, onEnroll }: Props): VNode {
  const demo = useAction('Loading the demo', async () => onFiles([await loadDemo()]));
  return (
    <>
      <Notice>{demo.error?.message}</Notice>
      {(isNew || demo.isBusy) && (
        <section class="card welcome stack">
          <h2>See who said how much, and name each voice once</h2>
          <p class="muted">
            Open a recording and name its voices, or enrol someone from twenty seconds of speech. Or
            start with three synthetic voices, and a conversation in which a stranger joins them.
          </p>
          {demo.isBusy ? (
            <Busy>Enrolling the demo voices…</Busy>
          ) : (
            <div class="actions">
              <button class="primary" onClick={() => demo.run()}>
                Try the demo voices
              </button>
              <button onClick={onEnroll}>Enrol someone</button>
            </div>
          )}
        </section>
      )}
      <section class="well drop invitation stack">
        <h2>Drop a recording here</h2>
        <p class="muted">A meeting, a call or an interview, as audio or video.</p>
        {starters}
        <p class="muted fine">
          The server keeps each recording and live session, with its audio, until you erase it. Only
          those who have its key can hear them.
        </p>
      </section>
    </>
  );
}
