import { clockTime } from '@whospoke/pipeline/formats';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { discardTake, fileOfTake, useUnsavedTakes, type TakeInfo } from '../audio/take.js';
import { useAction } from '../server/queries.js';
import { announce } from '../ui/announcements.js';
import { Busy, Notice } from '../ui/feedback.js';
import { DropZone, FileButton } from '../ui/files.js';
import { useIsShown, useLeaveWarning } from '../ui/guards.js';
import { Icon } from '../ui/icon.js';
import { DiscardButton } from '../unsaved-takes.js';
import { enrollFiles, Remarks, type Remark } from './enrollment.js';
import { Recorder, SpeechProgress } from './recorder.js';

interface Props {
  name: string;
  savedSeconds: number;
  isRecording: boolean;
  setRecording(isRecording: boolean): void;
}

/** Adds to a profile from the microphone or from files. */
export function AddSpeech({ name, savedSeconds, isRecording, setRecording }: Props): VNode {
  const [remarks, setRemarks] = useState<readonly Remark[]>([]);
  const takes = useUnsavedTakes().filter(({ speaker }) => speaker === name);
  const isShown = useIsShown();

  /** The takes that files were made of. */
  const [sources] = useState(() => new WeakMap<File, TakeInfo>());

  async function fileOf(clip: File | TakeInfo): Promise<File> {
    if (clip instanceof File) return clip;
    const file = await fileOfTake(clip);
    sources.set(file, clip);
    return file;
  }
  const add = useAction(
    `Adding to ${name}`,
    async (clips: readonly (File | TakeInfo)[], overruled?: Remark) => {
      setRemarks((all) => (overruled ? all.filter((each) => each !== overruled) : []));
      const files = await Promise.all(clips.map(fileOf));
      const { remarks: news, stored } = await enrollFiles(name, files, overruled && true);
      for (const take of stored.flatMap((file) => sources.get(file) ?? [])) await discardTake(take);
      if (isShown.current) setRemarks((all) => [...all, ...news]);
      else for (const { tone, text } of news) announce(tone, `Adding to ${name}: ${text}`);
    },
  );
  useLeaveWarning(add.isBusy);

  function addFiles(files: File[]): void {
    if (!add.isBusy) return add.run(files);
    const text = `Wait for these, then add ${files.map((file) => file.name).join(', ')} again.`;
    setRemarks((all) => [...all, { tone: 'warning', text }]);
  }

  if (isRecording) {
    return (
      <Recorder
        name={name}
        savedSeconds={savedSeconds}
        onEnd={({ take, error }) => {
          setRecording(false);
          setRemarks(error ? [{ tone: 'error', text: error.message }] : []);
          if (take) add.run([take]);
        }}
      />
    );
  }
  return (
    <>
      <SpeechProgress seconds={savedSeconds} />
      <DropZone class="well drop stack" onFiles={addFiles}>
        {add.isBusy ? (
          <Busy>Learning this voice…</Busy>
        ) : (
          <>
            <div class="actions">
              <button class="primary" onClick={() => setRecording(true)}>
                <Icon name="microphone" /> Record
              </button>
              <FileButton multiple onFiles={addFiles}>
                Add files
              </FileButton>
            </div>
            <p class="muted fine">Or drop recordings here in which only this person speaks.</p>
          </>
        )}
      </DropZone>
      <Notice>{add.error?.message}</Notice>
      <Remarks
        remarks={remarks}
        overrule="Add it anyway"
        onOverrule={(remark) => add.run([remark.file!], remark)}
      />
      {!add.isBusy && takes.length > 0 && (
        <div class="well stack" role="group" aria-label="Not saved yet">
          {takes.map((take) => (
            <div key={take.id} class="row wrap">
              <span>
                {take.title} <span class="time">{clockTime(take.seconds, 0)}, not saved</span>
              </span>
              <DiscardButton take={take} />
            </div>
          ))}
          <button onClick={() => add.run(takes)}>
            {takes.length > 1 ? 'Save these recordings' : 'Save this recording'}
          </button>
        </div>
      )}
    </>
  );
}
