// Files that are given to the page: recordings become conversations, and transcripts join theirs.
import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { goTo } from '../address.js';
import { conversations } from '../server/api.js';
import { hasCode } from '../server/http.js';
import { queryClient } from '../server/queries.js';
import { announce } from '../ui/announcements.js';
import { Progress } from '../ui/feedback.js';
import { useLeaveWarning } from '../ui/guards.js';

export const TRANSCRIPT_EXTENSIONS = ['.json', '.srt', '.vtt'];

interface Upload {
  readonly file: File;
  readonly controller: AbortController;
  readonly share?: number;
}

export interface Uploads {
  readonly pending: readonly Upload[];
  /** Tells whether the server took them all. Each failure is announced under its file's name. */
  add(files: readonly File[]): Promise<boolean>;
}

const isTranscript = ({ name }: File): boolean =>
  TRANSCRIPT_EXTENSIONS.some((extension) => name.toLowerCase().endsWith(extension));

/** As in `talk.en.srt` and `talk.wav.json` beside `talk.wav`. */
const belongsTo = (transcript: File, recording: File): boolean =>
  transcript.name.startsWith(recording.name.replace(/\.[^.]*$/, '') + '.');

/** `shown` is the conversation that a transcript given alone is for. */
export function useUploads(maxMegabytes: number, shown?: string): Uploads {
  const [pending, setPending] = useState<readonly Upload[]>([]);
  const nowShown = useRef(shown);
  nowShown.current = shown;
  useLeaveWarning(pending.length > 0);

  /** Gives the id of the conversation that the file went to, if it did. */
  async function attempt(file: File, send: () => Promise<string>): Promise<string | undefined> {
    try {
      return await send();
    } catch (error) {
      const { message } = error as Error;
      const text = message.includes(file.name) ? message : `${file.name}: ${message}`;
      if (!hasCode(error, 'aborted')) announce('error', text);
      return undefined;
    } finally {
      setPending((all) => all.filter((each) => each.file !== file));
      void queryClient.invalidateQueries();
    }
  }

  async function sendRecording({ file, controller: { signal } }: Upload): Promise<string> {
    if (file.size > maxMegabytes * 1e6) {
      throw new Error(`This server takes files of up to ${maxMegabytes} MB.`);
    }
    const onProgress = (share: number): void =>
      setPending((all) => all.map((each) => (each.file === file ? { ...each, share } : each)));
    return (await conversations.add(file, { signal, onProgress })).id;
  }

  async function sendTranscript(file: File, id?: string): Promise<string> {
    if (!id) throw new Error('Open the recording that this transcript is of, then add it.');
    await conversations.setTranscript(id, file);
    return id;
  }

  async function add(files: readonly File[]): Promise<boolean> {
    const uploads = files
      .filter((file) => !isTranscript(file))
      .map((file) => ({ file, controller: new AbortController() }));
    setPending((all) => [...all, ...uploads]);
    const ids: (string | undefined)[] = [];
    for (const upload of uploads) ids.push(await attempt(upload.file, () => sendRecording(upload)));
    const first = ids.find(Boolean);

    const transcripts = files.filter(isTranscript);
    for (const file of transcripts) {
      const isOnlyPair = transcripts.length === 1 && uploads.length === 1;
      const place = uploads.findIndex((upload) => isOnlyPair || belongsTo(file, upload.file));
      const id = files.length === 1 ? shown : ids[place];
      ids.push(await attempt(file, () => sendTranscript(file, id)));
    }
    // Someone who has meanwhile turned to other work stays there.
    const isBusy = nowShown.current !== shown || document.querySelector('main dialog');
    if (first && !isBusy) goTo({ conversation: first });
    return ids.every(Boolean);
  }
  return { pending, add };
}

export function UploadProgress({ uploads }: { uploads: Uploads }): VNode {
  return (
    <>
      {uploads.pending.map(({ file, controller, share }) => (
        <Progress
          key={file}
          label={`Uploading ${file.name}`}
          share={share}
          onCancel={() => controller.abort()}
        />
      ))}
    </>
  );
}
