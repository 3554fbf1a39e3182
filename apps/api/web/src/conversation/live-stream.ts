import type { Turn } from '@whospoke/pipeline';
import { Waveform } from '@whospoke/pipeline/charts';
import { timelineOf } from '@whospoke/pipeline/formats';
import type { LiveMessage } from '../../../src/protocol.js';
import { api, type DrawnTimeline, type TrackChoices } from '../api.js';
import { listen, type Samples } from '../audio/microphone.js';
import { Take } from '../audio/take.js';

/** Sends the microphone to the server, and gathers the turns that come back. */
export class LiveStream {
  readonly take = new Take();
  /** The turn under way, if anyone is speaking. */
  current?: Omit<Turn, 'end'>;
  private readonly turns: Turn[] = [];
  private readonly waveform = new Waveform();
  private readonly microphone = new AbortController();
  private readonly unsent: (Samples | string)[] = [];
  private socket?: WebSocket;

  constructor(private readonly onChange: () => void) {}

  /** Resolves when the server has summed up. */
  async run(choices: TrackChoices): Promise<void> {
    try {
      // The microphone first: the server would not wait while the browser asks for permission.
      await listen((samples) => this.hear(samples), this.microphone.signal);
      if (!this.microphone.signal.aborted) await this.follow(api.live(choices));
    } finally {
      this.microphone.abort();
    }
  }

  stop(): void {
    if (!this.microphone.signal.aborted) this.send(JSON.stringify({ type: 'end' }));
    this.microphone.abort();
  }

  timeline(): DrawnTimeline {
    const end = this.take.seconds;
    const turns = this.current ? [...this.turns, { ...this.current, end }] : [...this.turns];
    return { ...timelineOf(turns, end), waveform: this.waveform.envelope() };
  }

  private follow(socket: WebSocket): Promise<void> {
    this.socket = socket;
    return new Promise((resolve, reject) => {
      socket.onopen = () => this.unsent.splice(0).forEach((message) => socket.send(message));
      socket.onclose = () =>
        reject(new Error('The live connection failed. The server may be busy or down.'));
      socket.onmessage = ({ data }) => {
        const message: LiveMessage = JSON.parse(data);
        if (message.type === 'error') return reject(new Error(message.error.message));
        if (message.type === 'summary') return resolve();
        if (message.type !== 'start' && message.type !== 'turn') return;
        const { start, speaker } = message;
        if (message.type === 'turn') this.turns.push({ start, end: message.end, speaker });
        this.current = message.type === 'start' ? { start, speaker } : undefined;
      };
    });
  }

  private hear(samples: Samples): void {
    this.take.push(samples);
    this.waveform.push(samples);
    this.send(samples);
    this.onChange();
  }

  private send(message: Samples | string): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(message);
    else this.unsent.push(message);
  }
}
