import { clockTime } from '@whospoke/pipeline/formats';
import type { VNode } from 'preact';
import { discardTake, fileOfTake, useUnsavedTakes, type TakeInfo } from './audio/take.js';
import type { Uploads } from './conversation/uploads.js';
import { useAction } from './server/queries.js';
import { ConfirmButton } from './ui/dialog.js';
import { Notice } from './ui/feedback.js';

interface Props {
  uploads: Uploads;
  onOpen(speaker: string): void;
}

/** What the microphone heard and the server does not have. */
export function UnsavedTakes({ uploads, onOpen }: Props): VNode {
  const takes = useUnsavedTakes();
  const speakers = new Set(takes.flatMap(({ speaker }) => speaker ?? []));
  return (
    <>
      {[...speakers].map((speaker) => (
        <Notice key={speaker} tone="warning">
          <span>
            A recording of <bdi>{speaker}</bdi> is not saved yet.
          </span>
          <button onClick={() => onOpen(speaker)}>Review</button>
        </Notice>
      ))}
      {takes
        .filter(({ speaker }) => speaker === undefined)
        .map((take) => (
          <UnsavedSession key={take.id} take={take} uploads={uploads} />
        ))}
    </>
  );
}

function UnsavedSession({ take, uploads }: { take: TakeInfo; uploads: Uploads }): VNode {
  const upload = useAction('The upload', async () => {
    if (await uploads.add([await fileOfTake(take)])) await discardTake(take);
  });
  return (
    <Notice tone="warning">
      <span>
        The server has {clockTime(take.savedSeconds, 0)} of “{take.title}”. This browser has all{' '}
        {clockTime(take.seconds, 0)}. {upload.error?.message}
      </span>
      <span class="actions">
        <button aria-disabled={upload.isBusy} onClick={() => upload.run()}>
          Upload it
        </button>
        <DiscardButton take={take} />
      </span>
    </Notice>
  );
}

export function DiscardButton({ take }: { take: TakeInfo }): VNode {
  return (
    <ConfirmButton
      label="Discard"
      question="Discard this recording?"
      verb="Discard"
      onConfirm={() => discardTake(take)}
    >
      Only this browser has it.
    </ConfirmButton>
  );
}
