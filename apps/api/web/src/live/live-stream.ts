import type { Timeline, VoiceTurn } from '@whospoke/pipeline';
import { Waveform } from '@whospoke/pipeline/charts';
import { timelineOf } from '@whospoke/pipeline/formats';
import type { LiveMessage } from '../../../src/protocol.js';
import { Take } from '../audio/take.js';
import { conversations, type LiveOptions } from '../server/api.js';

/** Further behind than this, the server's last word no longer tells who is speaking. */
const MAX_LAG_SECONDS = 5;
/** How long Stop waits for a server that gets no further. */
const PATIENCE_MS = 8000;

/** Sends the microphone to the server, and gathers the turns that come back. */
export class LiveStream {
  readonly take = new Take('Live session');
  readonly waveform = new Waveform();
  /** What the server is saving it as. */
  conversation?: string;
  private processedSeconds = 0;
  private readonly turns: VoiceTurn[] = [];
  /** The turns under way, by their ids. */
  private readonly open = new Map<string, Pick<VoiceTurn, 'id' | 'voice' | 'start'>>();
  /** What to call each voice. A stranger has a number until they have a name. */
  private readonly titles = new Map<string, string>();
  private strangers = 0;
  private readonly microphone = new AbortController();
  private readonly unsent: (Uint8Array<ArrayBuffer> | string)[] = [];
  private socket?: WebSocket;
  /** The first thing that went wrong. */
  private failure?: string;
  private patience?: number;
  private finish = (): void => {};

  constructor(private readonly onChange: () => void) {}

  get isStopping(): boolean {
    return this.microphone.signal.aborted;
  }

  /** How far the server is behind, if that is too far. */
  get lagSeconds(): number | undefined {
    const lag = this.take.info.seconds - this.processedSeconds;
    return lag > MAX_LAG_SECONDS ? lag : undefined;
  }

  get speakingNow(): { speaker: string; voice: string }[] {
    const voices = this.lagSeconds ? [] : [...this.open.values()].map(({ voice }) => voice);
    return voices.map((voice) => ({ voice, speaker: this.titles.get(voice)! }));
  }

  /** Resolves once it is over, with the reason if that was not Stop. */
  run(options: LiveOptions): Promise<string | undefined> {
    return this.take.hold(async () => {
      const finished = new Promise<void>((resolve) => (this.finish = resolve));
      await this.take
        .record((samples, pcm) => {
          // Not before: the server would not wait while the browser asks for permission.
          this.socket ??= this.connect(options);
          this.waveform.push(samples);
          this.send(pcm);
          this.onChange();
        }, this.microphone.signal)
        .catch(({ message }: Error) => this.stop(message));
      if (!this.socket) return this.failure;
      this.send(JSON.stringify({ type: 'end' }));
      this.waitAnew();
      await finished;
      clearTimeout(this.patience);
      this.socket.onclose = this.socket.onmessage = null;
      this.socket.close();
      return this.failure;
    });
  }

  stop(failure?: string): void {
    this.failure ??= failure;
    this.microphone.abort();
    this.onChange();
  }

  /** A turn under way reaches as far as the server has heard, and no further. */
  timeline(): Timeline {
    const open = [...this.open.values()].map((turn) => {
      return { ...turn, end: Math.max(turn.start, this.processedSeconds) };
    });
    const turns = [...this.turns, ...open].map((turn) => {
      return { ...turn, speaker: this.titles.get(turn.voice)! };
    });
    return timelineOf(turns, this.take.info.seconds);
  }

  private connect(options: LiveOptions): WebSocket {
    const socket = conversations.live(this.take.info.title, options);
    socket.onopen = () => this.unsent.splice(0).forEach((message) => socket.send(message));
    socket.onmessage = ({ data }) => this.receive(JSON.parse(data));
    socket.onclose = () =>
      this.end(
        this.conversation
          ? 'The connection to the server was lost, so the live session has ended.'
          : 'The server did not take the live session. It may be busy or down.',
      );
    return socket;
  }

  private receive(message: LiveMessage): void {
    switch (message.type) {
      case 'saving':
        this.conversation = message.conversation;
        break;
      case 'progress':
        if (this.isStopping && message.processedSeconds > this.processedSeconds) this.waitAnew();
        this.processedSeconds = message.processedSeconds;
        this.markSaved(message.savedSeconds ?? 0);
        break;
      case 'start':
        this.open.set(message.id, message);
        this.meet(message);
        break;
      case 'turn':
        this.open.delete(message.id);
        this.turns.push(message);
        this.meet(message);
        break;
      case 'named':
        this.meet(message);
        break;
      case 'closing':
        return this.stop('The server is shutting down, so the live session has ended.');
      case 'summary':
        this.markSaved(message.duration);
        return this.end(this.isStopping ? undefined : 'The server has ended the live session.');
      case 'error':
        return this.end(`The live session has ended. ${message.error.message}`);
    }
    this.onChange();
  }

  private meet({ voice, speaker }: Pick<VoiceTurn, 'voice' | 'speaker'>): void {
    const title = speaker ?? this.titles.get(voice) ?? `Unknown voice ${++this.strangers}`;
    this.titles.set(voice, title);
  }

  /** If this cannot be written, the take is only offered needlessly. */
  private markSaved(seconds: number): void {
    this.take.markSaved(seconds).catch(() => {});
  }

  private waitAnew(): void {
    clearTimeout(this.patience);
    const giveUp = (): void =>
      this.end('The server stopped answering before the session was over.');
    this.patience = window.setTimeout(giveUp, PATIENCE_MS);
  }

  private end(failure?: string): void {
    if (this.socket) this.socket.onclose = null;
    this.stop(failure);
    this.finish();
  }

  private send(message: Uint8Array<ArrayBuffer> | string): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(message);
    else this.unsent.push(message);
  }
}
