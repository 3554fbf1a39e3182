import { addAbortListener, once } from 'node:events';
import { PassThrough } from 'node:stream';
import type { PcmEncoding } from '@whospoke/pipeline';
import type { z } from 'zod';
import { candidates } from '../candidates.js';
import type { LiveMessage } from '../protocol.js';
import type { LiveQuery } from '../schemas/requests.js';
import type { Services } from '../services.js';
import type { Connection } from './connection.js';
import { Recorder } from './recorder.js';

const PROGRESS_MS = 1000;

const SAMPLE_BYTES: Record<PcmEncoding, number> = { s16le: 2, f32le: 4, mulaw: 1, alaw: 1 };

/** The tracker takes this much at most at a time, so that no stream holds up its thread's others. */
const PIECE_BYTES = 2 ** 16;
/** How far saving may run ahead of a tracker that has fallen behind. */
const SAVED_AHEAD_BYTES = 2 ** 23;

export type LiveChoices = z.output<typeof LiveQuery>;

/** Where a session's messages go. */
export interface Audience extends Pick<Connection, 'send' | 'notify'> {
  /** Others listen too, so a client that hangs up has only ended its audio. */
  readonly outlivesClient?: boolean;
}

/** One live stream: PCM in, events out, and with `save` a conversation however it ends. */
export class LiveSession {
  private readonly failure = new AbortController();
  private readonly untracked: PassThrough;
  private recorder?: Recorder;
  private receivedBytes = 0;
  private processedBytes = 0;

  constructor(
    private readonly connection: Connection,
    private readonly choices: LiveChoices,
    private readonly services: Services,
    private readonly audience: Audience = connection,
  ) {
    const writableHighWaterMark = choices.save ? SAVED_AHEAD_BYTES : PIECE_BYTES;
    this.untracked = new PassThrough({ writableHighWaterMark, readableHighWaterMark: PIECE_BYTES });
  }

  /** Resolves once the summary is sent, and rejects with whatever came before that. */
  async run(pcm: AsyncIterable<Uint8Array>): Promise<void> {
    const { connection, services } = this;
    let onClosing: Disposable | undefined;
    const timer = this.choices.progress ? setInterval(() => this.report(), PROGRESS_MS) : undefined;
    try {
      if (this.choices.save) await this.startSaving();
      if (!this.audience.outlivesClient) {
        addAbortListener(connection.signal, () => this.fail(connection.signal.reason));
      }
      onClosing = addAbortListener(services.closing, () => {
        this.audience.notify({ type: 'closing' });
        connection.stopReceivingSoon();
      });
      const [, summary] = await Promise.all([this.receive(pcm), this.track().catch(this.fail)]);
      this.failure.signal.throwIfAborted();
      clearInterval(timer);
      if (this.choices.progress) this.report();
      await this.audience.send(summary!);
    } finally {
      clearInterval(timer);
      onClosing?.[Symbol.dispose]();
    }
  }

  private readonly fail = (error: unknown): undefined => {
    this.failure.abort(error);
    this.connection.stopReceiving();
  };

  private async startSaving(): Promise<void> {
    const {
      title = 'Live session',
      count,
      maxSpeakers,
      sampleRate,
      channels,
      encoding,
    } = this.choices;
    const { id } = await this.services.conversations.record(
      { title, count, maxSpeakers },
      { sampleRate, channels, encoding },
    );
    this.recorder = new Recorder(id, this.services, this.fail);
    this.audience.notify({ type: 'saving', conversation: id });
  }

  /** Goes on to the last message that arrived, even after a failure, so that all of it is saved. */
  private async receive(pcm: AsyncIterable<Uint8Array>): Promise<void> {
    const { untracked, recorder } = this;
    const { signal } = this.failure;
    try {
      for await (const bytes of pcm) {
        this.receivedBytes += bytes.length;
        await recorder?.add(bytes);
        if (signal.aborted || untracked.write(bytes)) continue;
        await once(untracked, 'drain', { signal }).catch(() => {});
      }
    } catch (error) {
      this.fail(error);
    }
    untracked.end();
    await recorder?.finish().catch(this.fail);
  }

  /** Sends all events but the summary, which it returns. */
  private async track(): Promise<LiveMessage | undefined> {
    const { store, pool, settings } = this.services;
    const { sampleRate, channels, encoding, speakers, ...choices } = this.choices;
    const events = pool.trackLive(
      { pcm: this.pieces(), sampleRate, channels, encoding },
      {
        ...choices,
        speakers: await candidates(store, speakers),
        maxSeconds: settings.maxSeconds,
        signal: this.failure.signal,
      },
    );
    for await (const event of events) {
      if (event.type === 'summary') return event;
      await this.audience.send(event);
    }
    return undefined;
  }

  private async *pieces(): AsyncGenerator<Uint8Array> {
    for await (const bytes of this.untracked.iterator({ destroyOnReturn: false })) {
      for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
        const piece: Uint8Array = bytes.subarray(at, at + PIECE_BYTES);
        yield piece;
        // The tracker asks for more when it is done with the last.
        this.processedBytes += piece.length;
      }
    }
  }

  private report(): void {
    const { sampleRate, channels, encoding } = this.choices;
    const bytesPerSecond = sampleRate * channels * SAMPLE_BYTES[encoding];
    const seconds = (bytes: number): number => Math.floor((1000 * bytes) / bytesPerSecond) / 1000;
    this.audience.notify({
      type: 'progress',
      receivedSeconds: seconds(this.receivedBytes),
      processedSeconds: seconds(this.processedBytes),
      savedSeconds: this.recorder && seconds(this.recorder.savedBytes),
    });
  }
}
