import { useQuery } from '@tanstack/preact-query';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { goTo } from '../address.js';
import { conversations, type Conversation } from '../server/api.js';
import { hasCode } from '../server/http.js';
import { conversationQuery, useAction } from '../server/queries.js';
import { Confirmation, Dialog } from '../ui/dialog.js';
import { Busy, dateAndTime, Notice, Progress } from '../ui/feedback.js';
import { IconButton } from '../ui/icon.js';
import { TextForm } from '../ui/text-form.js';
import { Findings } from './findings.js';

interface Props {
  id: string;
  /** Where to put the player, in seconds. */
  at?: number;
  methodTitles: Record<string, string>;
  onFiles(files: File[]): void;
}

export function SavedConversation({ id, methodTitles, ...props }: Props): VNode {
  const { data: conversation, error } = useQuery(conversationQuery(id));
  useEffect(() => {
    if (conversation) document.title = `${conversation.title} · whospoke`;
    return () => void (document.title = 'whospoke');
  }, [conversation?.title]);
  // On a phone, the list that led here is far down the page.
  useEffect(() => scrollTo(0, 0), []);

  if (conversation === null) {
    return (
      <Notice tone="warning">
        There is no such conversation. It may have been erased. <a href="#">Start another</a>
      </Notice>
    );
  }
  if (!conversation) {
    // The workspace tells of a server that is away.
    return error && !hasCode(error, 'unreachable') ? (
      <Notice>{error.message}</Notice>
    ) : (
      <Busy>Opening…</Busy>
    );
  }
  const { timeline, method, addedAt, audio, warnings } = conversation;
  const facts = [
    dateAndTime(addedAt),
    method && (methodTitles[method] ?? method),
    audio ? 'The server keeps its audio until you erase it' : 'Its audio is not kept',
  ];
  return (
    <>
      <Heading conversation={conversation} facts={facts.filter(Boolean).join(' · ')} />
      <Analysis conversation={conversation} />
      {warnings?.map(({ message }) => (
        <Notice key={message} tone="warning">
          {message}
        </Notice>
      ))}
      {timeline && <Findings conversation={{ ...conversation, timeline }} {...props} />}
    </>
  );
}

function Heading({ conversation, facts }: { conversation: Conversation; facts: string }): VNode {
  const { id, title } = conversation;
  const [step, setStep] = useState<'retitle' | 'erase'>();
  const close = (): void => setStep(undefined);
  return (
    <header>
      <div class="row">
        <h2 class="name grow">{title}</h2>
        <span class="row start">
          <IconButton icon="pencil" label="Change the title" onClick={() => setStep('retitle')} />
          <IconButton icon="bin" label="Erase the conversation" onClick={() => setStep('erase')} />
        </span>
      </div>
      <p class="muted fine">{facts}</p>
      {step === 'retitle' && <TitleDialog conversation={conversation} onClose={close} />}
      {step === 'erase' && (
        <Confirmation
          question="Erase this conversation for good?"
          verb="Erase"
          onConfirm={() => conversations.remove(id).then(() => goTo({}))}
          onClose={close}
        >
          <p>
            The audio, turns and transcript of <bdi>{title}</bdi> are erased. Speakers who were
            enrolled from it stay.
          </p>
        </Confirmation>
      )}
    </header>
  );
}

function TitleDialog(props: { conversation: Conversation; onClose(): void }): VNode {
  const { conversation, onClose } = props;
  const action = useAction('Changing the title', (title: string) =>
    conversations.retitle(conversation.id, title).then(onClose),
  );
  return (
    <Dialog title="Change the title" onClose={onClose}>
      <TextForm
        label="Title"
        submit="Save"
        input={{ defaultValue: conversation.title }}
        action={action}
        onCancel={onClose}
      />
    </Dialog>
  );
}

/** How the server's work on it stands. */
function Analysis({ conversation }: { conversation: Conversation }): VNode {
  const { id, state, job, error, options } = conversation;
  const cancel = useAction('Cancelling', () => conversations.cancel(id));
  const retry = useAction('The analysis', (allowDamaged?: boolean) =>
    conversations.analyze(conversation, { count: options.count, allowDamaged }),
  );
  const isMendable = error?.code === 'damaged-audio' && !options.allowDamaged;
  const isRunning = job?.state === 'running';
  return (
    <>
      {state === 'recording' && <Busy>This live session is still being saved…</Busy>}
      {state === 'pending' && (
        <Progress
          label={`${isRunning ? 'Finding out who spoke when' : 'Waiting for its turn'}. You can leave and come back.`}
          share={isRunning ? job.progress : undefined}
          onCancel={() => cancel.run()}
        />
      )}
      {state === 'failed' && (
        <Notice tone={error?.code === 'aborted' ? 'warning' : 'error'}>
          <span>{isMendable ? 'This file is damaged or cut off.' : error?.message}</span>
          <button onClick={() => retry.run(isMendable || undefined)}>
            {isMendable ? 'Use the readable part' : 'Try again'}
          </button>
        </Notice>
      )}
      <Notice>{(cancel.error ?? retry.error)?.message}</Notice>
    </>
  );
}
