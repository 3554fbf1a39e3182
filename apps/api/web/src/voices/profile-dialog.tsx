import { speakerName } from '@whospoke/pipeline';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { api, type Speaker, type SpeakerSummary } from '../api.js';
import { Dialog } from '../ui/dialog.js';
import { Notice } from '../ui/feedback.js';
import { takeFocus, useTask } from '../ui/hooks.js';
import { TextForm } from '../ui/text-form.js';
import { AddSpeech } from './add-speech.js';
import { RecordingList } from './recording-list.js';

interface Props {
  /** Asked for first, if left out. */
  name?: string;
  enrolled: readonly SpeakerSummary[];
  onName(name: string): void;
  onChange(): Promise<void>;
  onClose(): void;
}

/** Erasure cannot be undone, so it is asked about first. */
interface Erasure {
  readonly question: string;
  erase(): Promise<unknown>;
}

export function ProfileDialog({ name, ...props }: Props): VNode {
  function create(text: string): void {
    const newName = speakerName(text);
    if (props.enrolled.some(({ speaker }) => speaker === newName)) {
      throw new Error('A voice has that name already. Open it from the list to add to it.');
    }
    props.onName(newName);
  }
  return (
    <Dialog title={name ?? 'New voice'} onClose={props.onClose}>
      {name === undefined ? (
        <TextForm label="Name" action="Continue" onSubmit={create} />
      ) : (
        <Profile name={name} {...props} />
      )}
    </Dialog>
  );
}

function Profile({ name, enrolled, onName, onChange, onClose }: Required<Props>): VNode {
  const summary = enrolled.find(({ speaker }) => speaker === name);
  const [profile, setProfile] = useState<Speaker>();
  const [isRenaming, setRenaming] = useState(false);
  const [erasure, setErasure] = useState<Erasure>();
  const { error, run } = useTask();

  useEffect(() => {
    if (summary) void run(async () => setProfile(await api.speaker(name)));
  }, [name, summary?.recordings]);

  async function rename(text: string): Promise<void> {
    const { speaker } = await api.rename(name, text);
    onName(speaker);
    setRenaming(false);
    await onChange();
  }

  const ofVoice: Erasure = {
    question: 'Erase this voice and its recordings for good?',
    erase: () => api.remove(name).then(onClose),
  };
  const ofRecording = ({ id, title }: { id: string; title: string }): Erasure =>
    summary?.recordings === 1
      ? { ...ofVoice, question: 'That is the only recording. Erase the voice for good?' }
      : { question: `Erase ${title} for good?`, erase: () => api.removeRecording(name, id) };

  function footer(): VNode {
    if (!summary) return <p class="muted fine">The voice is saved with its first recording.</p>;
    if (isRenaming) {
      return (
        <TextForm
          label="New name"
          action="Rename"
          input={{ defaultValue: name }}
          onSubmit={rename}
        />
      );
    }
    if (erasure) {
      const confirm = (): Promise<void> =>
        run(() => erasure.erase().then(onChange)).then(() => setErasure(undefined));
      return (
        <div class="actions" key="confirm" role="alertdialog" aria-label={erasure.question}>
          <span class="grow">{erasure.question}</span>
          <button ref={takeFocus} onClick={() => setErasure(undefined)}>
            Keep
          </button>
          <button class="primary danger" onClick={confirm}>
            Erase
          </button>
        </div>
      );
    }
    return (
      <div class="row">
        <button onClick={() => setRenaming(true)}>Rename</button>
        <button class="danger" onClick={() => setErasure(ofVoice)}>
          Delete voice
        </button>
      </div>
    );
  }

  return (
    <>
      <AddSpeech name={name} savedSeconds={summary?.speechSeconds ?? 0} onAdded={onChange} />
      {summary && profile && (
        <RecordingList
          profile={profile}
          onRemove={(recording) => setErasure(ofRecording(recording))}
        />
      )}
      <Notice>{error}</Notice>
      <footer>{footer()}</footer>
    </>
  );
}
