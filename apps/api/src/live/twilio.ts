// Twilio Media Streams: https://www.twilio.com/docs/voice/media-streams/websocket-messages
import { z } from 'zod';
import { invalid } from '../problems.js';
import { parse } from '../routing.js';
import type { Connection } from './connection.js';

/** One byte a sample. */
export const TWILIO_FORMAT = { encoding: 'mulaw', sampleRate: 8000 } as const;
const BYTES_PER_MS = TWILIO_FORMAT.sampleRate / 1000;
const SILENCE = 0xff;

/** A timestamp may be this far ahead of its track's audio without there being a gap. */
const JITTER_MS = 60;
/** A track that is this far behind the other is taken to be silent. */
const MAX_LAG_MS = 1000;
const MAX_GAP_MS = 600_000;

const Message = z.looseObject({ event: z.string() });

const Start = z.object({
  callSid: z.string().max(64),
  tracks: z.array(z.string()).min(1).max(2),
  customParameters: z.record(z.string(), z.string()).default({}),
  mediaFormat: z.object({
    encoding: z.literal('audio/x-mulaw'),
    sampleRate: z.literal(TWILIO_FORMAT.sampleRate),
  }),
});
export type Start = z.infer<typeof Start>;

const Media = z.object({
  track: z.string().optional(),
  /** Milliseconds since the start of the stream. */
  timestamp: z.coerce.number().default(0),
  payload: z.base64(),
});

async function receive(connection: Connection): Promise<z.infer<typeof Message> | undefined> {
  const text = await connection.receive();
  if (text === undefined) return undefined;
  try {
    return Message.parse(JSON.parse(String(text)));
  } catch {
    throw invalid('This is not a message of Twilio Media Streams.');
  }
}

/** Reads up to the `start` message, which holds the key, so no audio may come before it. */
export async function readStart(connection: Connection): Promise<Start> {
  let message = await receive(connection);
  if (message?.event === 'connected') message = await receive(connection);
  if (message?.event !== 'start') throw invalid('A stream must begin with its start message.');
  return parse(Start, message.start);
}

/** The call's audio, with a channel for each track. Events such as `dtmf` are passed over. */
export async function* readMedia(
  connection: Connection,
  { tracks }: Start,
): AsyncGenerator<Uint8Array> {
  const interleaver = new Interleaver(tracks.length);
  for (let message; (message = await receive(connection)) && message.event !== 'stop';) {
    if (message.event !== 'media') continue;
    const { track = tracks[0], timestamp, payload } = parse(Media, message.media);
    if (!tracks.includes(track)) throw invalid('The audio is of a track that was not announced.');
    interleaver.add(tracks.indexOf(track), timestamp, Buffer.from(payload, 'base64'));
    const pcm = interleaver.take(MAX_LAG_MS);
    if (pcm.length > 0) yield pcm;
  }
  yield interleaver.take(0);
}

/** Puts tracks that arrive apart, and with gaps, on one clock. */
class Interleaver {
  private readonly held: Buffer[];
  /** Samples taken so far, from each track. */
  private taken = 0;

  constructor(tracks: number) {
    this.held = Array.from({ length: tracks }, () => Buffer.alloc(0));
  }

  add(track: number, timestamp: number, samples: Buffer): void {
    const gapMs = timestamp - (this.taken + this.held[track].length) / BYTES_PER_MS;
    if (gapMs > MAX_GAP_MS) throw invalid('The timestamps skip more than ten minutes.');
    const gap = Buffer.alloc(gapMs > JITTER_MS ? Math.round(gapMs * BYTES_PER_MS) : 0, SILENCE);
    this.held[track] = Buffer.concat([this.held[track], gap, samples]);
  }

  /** What every track has, and whatever has waited for another longer than `lagMs`. */
  take(lagMs: number): Uint8Array {
    const lengths = this.held.map(({ length }) => length);
    const count = Math.max(Math.min(...lengths), Math.max(...lengths) - lagMs * BYTES_PER_MS);
    const pcm = new Uint8Array(count * lengths.length).fill(SILENCE);
    this.held.forEach((samples, track) => {
      samples.subarray(0, count).forEach((sample, i) => (pcm[i * lengths.length + track] = sample));
      this.held[track] = samples.subarray(count);
    });
    this.taken += count;
    return pcm;
  }
}
