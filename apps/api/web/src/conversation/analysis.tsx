import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { api, type ApiError, type DrawnTimeline, type SpeakerSummary } from '../api.js';
import type { Plan } from '../choices.js';
import { Busy, Notice } from '../ui/feedback.js';
import { Findings } from './findings.js';

interface Props {
  file: File;
  /** What a live session has already found. */
  timeline?: DrawnTimeline;
  plan: Plan;
  enrolled: readonly SpeakerSummary[];
  actions: VNode;
  onEnrolled(): Promise<void>;
  onCancel(): void;
}

/** Has the server work through a recording, and again whenever the plan changes. */
export function Analysis({
  file,
  plan,
  enrolled,
  actions,
  onEnrolled,
  onCancel,
  ...given
}: Props): VNode {
  const [allowDamaged, setAllowDamaged] = useState(false);
  const question = JSON.stringify([plan, allowDamaged]);
  const [timeline, setTimeline] = useState(given.timeline);
  /** A failure or a cancellation settles a question too, and leaves the last timeline on show. */
  const [settled, setSettled] = useState<{ question?: string; error?: ApiError }>(
    timeline ? { question } : {},
  );
  const isBusy = settled.question !== question;
  const error = isBusy ? undefined : settled.error;

  useEffect(() => {
    if (!isBusy) return;
    const request = new AbortController();
    api.timeline(plan.kind, file, { ...plan.query, allowDamaged }, request.signal).then(
      (found) => {
        setTimeline(found);
        setSettled({ question });
      },
      (error: ApiError) => request.signal.aborted || setSettled({ question, error }),
    );
    return () => request.abort();
  }, [question, isBusy]);

  return (
    <>
      <header class="row wrap">
        <h2 class="name grow">{file.name}</h2>
        {actions}
      </header>
      {isBusy && (
        <div class={timeline ? 'floating card row' : 'well invitation stack'}>
          <Busy>Finding out who spoke when…</Busy>
          <button onClick={timeline ? () => setSettled({ question }) : onCancel}>Cancel</button>
        </div>
      )}
      {error?.code === 'damaged-audio' && !allowDamaged ? (
        <Notice>
          This file is damaged or cut off.{' '}
          <button onClick={() => setAllowDamaged(true)}>Use the readable part</button>
        </Notice>
      ) : (
        error && (
          <Notice>
            {error.message} <button onClick={() => setSettled({})}>Try again</button>
          </Notice>
        )
      )}
      {timeline && (
        <div class="stack" aria-busy={isBusy}>
          <Findings file={file} timeline={timeline} enrolled={enrolled} onEnrolled={onEnrolled} />
        </div>
      )}
    </>
  );
}
