import type { Services } from '../services.js';

/** The most audio that a kill can lose. */
const FLUSH_MS = 500;
/** With this much waiting, the client has to wait for the store. */
const BACKLOG_BYTES = 1_000_000;

/** Writes a live stream's audio to its conversation as it arrives. */
export class Recorder {
  savedBytes = 0;
  private readonly backlog: Uint8Array[] = [];
  private backlogBytes = 0;
  /** Each write follows the last. After a failure none is tried, as it would leave a hole. */
  private writing = Promise.resolve();
  private readonly timer: NodeJS.Timeout;

  constructor(
    readonly conversation: string,
    private readonly services: Pick<Services, 'conversations' | 'analyses'>,
    onError: (error: unknown) => void,
  ) {
    services.analyses.recording.add(conversation);
    // A write with no audio still tells other servers that this one is alive.
    this.timer = setTimeout(() => this.flush().then(() => this.timer.refresh(), onError), FLUSH_MS);
  }

  async add(pcm: Uint8Array): Promise<void> {
    this.backlog.push(pcm);
    if ((this.backlogBytes += pcm.length) >= BACKLOG_BYTES) await this.flush();
  }

  /** Saves the rest and starts the analysis. If the store is down, a later sweep does. */
  async finish(): Promise<void> {
    const { conversations, analyses } = this.services;
    clearTimeout(this.timer);
    try {
      await this.flush();
      const finished = await conversations.finishRecording(this.conversation);
      if (finished) analyses.start(finished);
    } finally {
      analyses.recording.delete(this.conversation);
    }
  }

  private flush(): Promise<void> {
    const pcm = Buffer.concat(this.backlog.splice(0));
    this.backlogBytes = 0;
    return (this.writing = this.writing.then(async () => {
      await this.services.conversations.append(this.conversation, pcm);
      this.savedBytes += pcm.length;
    }));
  }
}
