import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { DrawnTimeline, SpeakerSummary } from '../api.js';
import type { Plan } from '../choices.js';
import { loadDemo } from '../demo.js';
import { Busy, Notice } from '../ui/feedback.js';
import { DropZone, FileButton } from '../ui/files.js';
import { useTask } from '../ui/hooks.js';
import { Icon } from '../ui/icon.js';
import { Analysis } from './analysis.js';
import { Live } from './live.js';

interface Props {
  plan: Plan;
  enrolled: readonly SpeakerSummary[];
  maxMegabytes: number;
  onEnrolled(): Promise<void>;
  onNewVoice(): void;
}

interface Source {
  readonly file: File;
  readonly timeline?: DrawnTimeline;
}

/** The main panel: an invitation, a live session, or what was found in a recording. */
export function Conversation({
  plan,
  enrolled,
  maxMegabytes,
  onEnrolled,
  onNewVoice,
}: Props): VNode {
  const [source, setSource] = useState<Source>();
  const [isLive, setLive] = useState(false);
  const [error, setError] = useState<string>();
  const demo = useTask();

  function show(next: Source | undefined, failure?: string): void {
    setLive(false);
    setSource(next);
    setError(failure);
  }
  function open([file, ...others]: File[]): void {
    if (others.length > 0) setError('Drop one recording at a time.');
    else if (file.size > maxMegabytes * 1e6) {
      setError(`This server takes files of up to ${maxMegabytes} MB.`);
    } else show({ file });
  }
  function goLive(): void {
    if (plan.participants.length > 0) setLive(true);
    else setError('To go live, enrol a voice and tick it.');
  }
  const tryDemo = (): Promise<void> =>
    demo.run(async () => {
      const file = await loadDemo();
      await onEnrolled();
      show({ file });
    });

  if (isLive) {
    return <Live query={plan.query} onEnd={(heard, failure) => show(heard ?? source, failure)} />;
  }

  const actions = (
    <div class="actions">
      <FileButton onFiles={open}>Open a recording</FileButton>
      <button class={enrolled.length > 0 ? 'primary' : ''} onClick={goLive}>
        <Icon name="microphone" /> Go live
      </button>
    </div>
  );
  return (
    <DropZone class="conversation stack" onFiles={open}>
      <Notice>{error ?? demo.error}</Notice>
      {source ? (
        <Analysis
          key={source}
          {...source}
          plan={plan}
          enrolled={enrolled}
          actions={actions}
          onEnrolled={onEnrolled}
          onCancel={() => show(undefined)}
        />
      ) : (
        <>
          {(enrolled.length === 0 || demo.busy) && (
            <section class="card welcome stack">
              <h2>Teach it a few voices, then see who said how much</h2>
              <p class="muted">
                Twenty seconds of speech is enough to enrol someone. Or start with three synthetic
                voices, and a conversation in which a stranger joins them.
              </p>
              {demo.busy ? (
                <Busy>Enrolling the demo voices…</Busy>
              ) : (
                <div class="actions">
                  <button class="primary" onClick={tryDemo}>
                    Try the demo voices
                  </button>
                  <button onClick={onNewVoice}>Enrol someone</button>
                </div>
              )}
            </section>
          )}
          <section class="well drop invitation stack">
            <h2>Drop a recording here</h2>
            <p class="muted">A meeting, a call or an interview, as audio or video.</p>
            {actions}
          </section>
        </>
      )}
    </DropZone>
  );
}
