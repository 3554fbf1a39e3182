import { useQuery } from '@tanstack/preact-query';
import { counted } from '@whospoke/pipeline/formats';
import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { moveTakes } from '../audio/take.js';
import { moveChoices } from '../live/choices.js';
import { conversations, speakers } from '../server/api.js';
import { speakerQuery } from '../server/queries.js';
import { Confirmation, Dialog } from '../ui/dialog.js';
import { Notice } from '../ui/feedback.js';
import { AddSpeech } from './add-speech.js';
import { NameForm } from './name-form.js';
import { RecordingList } from './recording-list.js';

interface Props {
  /** Asked for first, if left out. */
  name?: string;
  onName(name: string): void;
  onClose(): void;
}

export function ProfileDialog({ name, ...props }: Props): VNode {
  return (
    <Dialog title={name ?? 'New speaker'} onClose={props.onClose}>
      {name === undefined ? (
        <NameForm submit="Continue" onName={props.onName} />
      ) : (
        <Profile key={name} name={name} {...props} />
      )}
    </Dialog>
  );
}

function Profile({ name, onName, onClose }: Required<Props>): VNode {
  const { data: profile, error } = useQuery(speakerQuery(name));
  const wasEnrolled = useRef(false);
  wasEnrolled.current ||= Boolean(profile);
  const [step, setStep] = useState<'rename' | 'erase'>();
  const [isRecording, setRecording] = useState(false);
  const [mergingInto, setMergingInto] = useState<string>();
  const back = (): void => setStep(undefined);

  async function rename(typed: string, isEnrolled: boolean): Promise<void> {
    if (typed === name) return back();
    if (isEnrolled) return setMergingInto(typed);
    const { speaker } = await speakers.rename(name, typed);
    moveChoices(name, speaker);
    await follow(speaker);
  }
  async function follow(speaker: string): Promise<void> {
    await moveTakes(name, speaker);
    onName(speaker);
  }

  return (
    <>
      <Notice>{error?.message}</Notice>
      {profile === null && wasEnrolled.current && (
        <Notice tone="warning">This person has been erased or renamed elsewhere.</Notice>
      )}
      <AddSpeech
        {...{ name, isRecording, setRecording }}
        savedSeconds={profile?.speechSeconds ?? 0}
      />
      {profile && !isRecording && <RecordingList profile={profile} />}
      <footer class="stack" tabIndex={-1} hidden={isRecording}>
        {profile === null && (
          <p class="muted fine">The speaker is saved with their first recording.</p>
        )}
        {profile && step === 'rename' && (
          <NameForm
            label="New name"
            submit="Rename"
            current={name}
            onName={rename}
            onCancel={back}
          />
        )}
        {profile && step !== 'rename' && (
          <div class="row">
            <button onClick={() => setStep('rename')}>Rename</button>
            <button class="danger" onClick={() => setStep('erase')}>
              Delete speaker
            </button>
          </div>
        )}
      </footer>
      {step === 'erase' && <Erasure name={name} onErased={onClose} onClose={back} />}
      {mergingInto !== undefined && (
        <Confirmation
          question="Make these two one person?"
          verb="Merge"
          onConfirm={() => speakers.merge(name, mergingInto).then(() => follow(mergingInto))}
          onClose={() => setMergingInto(undefined)}
        >
          <p>
            <bdi>{mergingInto}</bdi> is enrolled already, and will get all the recordings of{' '}
            <bdi>{name}</bdi>. This cannot be undone.
          </p>
        </Confirmation>
      )}
    </>
  );
}

function Erasure(props: { name: string; onErased(): void; onClose(): void }): VNode {
  const { name, onErased, onClose } = props;
  const { data: audible, error } = useQuery({
    queryKey: ['audible', name],
    queryFn: () => conversations.list({ speaker: name, hasAudio: true }),
    gcTime: 0,
  });
  /** Those that were listed when the box was ticked, and none that came later. */
  const [doomed, setDoomed] = useState<readonly string[]>([]);

  async function erase(): Promise<void> {
    // These first: once the person is gone, nothing tells where they speak.
    for (const { id } of audible ?? []) if (doomed.includes(id)) await conversations.remove(id);
    await speakers.remove(name);
    await moveTakes(name);
    moveChoices(name);
    onErased();
  }

  return (
    <Confirmation
      question="Erase this speaker for good?"
      verb="Erase"
      isWaiting={!audible}
      onConfirm={erase}
      onClose={onClose}
    >
      <p>
        The recordings of <bdi>{name}</bdi> are erased, and the name leaves every conversation.
      </p>
      <Notice>{error?.message}</Notice>
      {audible && audible.length > 0 && (
        <>
          <p>Their voice is still in the audio of {counted(audible.length, 'conversation')}:</p>
          <ul class="well scrolling">
            {audible.map(({ id, title }) => (
              <li key={id} class="name">
                {title}
              </li>
            ))}
          </ul>
          <label class="tick">
            <input
              type="checkbox"
              checked={audible.every(({ id }) => doomed.includes(id))}
              onChange={({ currentTarget }) =>
                setDoomed(currentTarget.checked ? audible.map(({ id }) => id) : [])
              }
            />
            Erase {audible.length > 1 ? 'these conversations' : 'this conversation'} too
          </label>
        </>
      )}
    </Confirmation>
  );
}
