import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { api, type DrawnTimeline, type SpeakerSummary } from '../api.js';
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
  const question = JSON.stringify(plan);
  const [answer, setAnswer] = useState<
    { question: string; timeline?: DrawnTimeline; error?: string } | undefined
  >(given.timeline && { question, timeline: given.timeline });
  const isBusy = answer?.question !== question;

  useEffect(() => {
    if (!isBusy) return;
    const request = new AbortController();
    api.timeline(plan.kind, file, plan.query, request.signal).then(
      (timeline) => setAnswer({ question, timeline }),
      (error: Error) => request.signal.aborted || setAnswer({ question, error: error.message }),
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
        <div class={answer?.timeline ? 'floating card row' : 'well invitation stack'}>
          <Busy>Finding out who spoke when…</Busy>
          <button onClick={onCancel}>Cancel</button>
        </div>
      )}
      {!isBusy && answer.error && (
        <Notice>
          {answer.error} <button onClick={() => setAnswer(undefined)}>Try again</button>
        </Notice>
      )}
      {answer?.timeline && (
        <div class="stack" aria-busy={isBusy}>
          <Findings
            file={file}
            timeline={answer.timeline}
            enrolled={enrolled}
            onEnrolled={onEnrolled}
          />
        </div>
      )}
    </>
  );
}
