import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { api, type Enrollment } from '../api.js';
import { Busy, Notice } from '../ui/feedback.js';
import { DropZone, FileButton } from '../ui/files.js';
import { takeFocus, useTask } from '../ui/hooks.js';
import { Icon } from '../ui/icon.js';
import { EnrollmentNotices } from './enrollment-notices.js';
import { Recorder } from './recorder.js';
import { SpeechProgress } from './speech-progress.js';

interface Props {
  name: string;
  savedSeconds: number;
  onAdded(): Promise<void>;
}

/** Adds to a profile from the microphone or from files. */
export function AddSpeech({ name, savedSeconds, onAdded }: Props): VNode {
  const [isRecording, setRecording] = useState(false);
  const [enrollment, setEnrollment] = useState<Enrollment>();
  /** A take that the server did not accept exists nowhere else. */
  const [unsaved, setUnsaved] = useState<File>();
  const { busy, error, run } = useTask();

  function add(files: File[], take?: File): void {
    setRecording(false);
    setEnrollment(undefined);
    setUnsaved(take);
    void run(async () => {
      setEnrollment(await api.enroll(name, files));
      setUnsaved(undefined);
      await onAdded();
    });
  }

  if (isRecording) {
    return (
      <Recorder
        savedSeconds={savedSeconds}
        onSave={(take) => add([take], take)}
        onDiscard={() => setRecording(false)}
        onFailure={(failure) => {
          setRecording(false);
          void run(() => Promise.reject(failure));
        }}
      />
    );
  }
  return (
    <>
      <SpeechProgress seconds={savedSeconds} />
      <DropZone class="well drop stack" onFiles={add}>
        {busy ? (
          <Busy>Learning this voice…</Busy>
        ) : (
          <>
            <div class="actions">
              <button
                ref={takeFocus}
                autofocus
                class="primary"
                onClick={() => run(async () => setRecording(true))}
              >
                <Icon name="microphone" /> Record
              </button>
              <FileButton multiple onFiles={add}>
                Add files
              </FileButton>
            </div>
            <p class="muted fine">Or drop recordings here in which only this person speaks.</p>
          </>
        )}
      </DropZone>
      {error && (
        <Notice>
          {error} {unsaved && <button onClick={() => add([unsaved], unsaved)}>Save again</button>}
        </Notice>
      )}
      {enrollment && <EnrollmentNotices {...enrollment} />}
    </>
  );
}
