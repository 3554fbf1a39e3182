// How an evaluation cuts a speaker's audio into an enrolment and test clips.
import { joinSamples, readAudio, WORKING_RATE, type ReadOptions } from '@whospoke/dsp';
import { audioFile } from '@whospoke/dsp/node';
import { describeError, type ErrorInfo } from '../core/errors.js';
import { groupBy } from '../core/group-by.js';
import type { CorpusEntry } from '../corpus/entry.js';
import { cutPauses, readRanges } from '../enrollment/reading.js';
import { MIN_SPEECH_SECONDS } from '../identification/decision.js';

/** A piece with less speech than this share of a clip's length is a pause, and no test. */
const MIN_SPEECH_SHARE = 0.25;

/** Entries that were recorded on one occasion, and are heard end to end. */
export type Session = readonly CorpusEntry[];

export interface Protocol extends Pick<ReadOptions, 'channel' | 'allowDamaged'> {
  readonly enrollSeconds: number;
  readonly clipSeconds: number;
  /** Per speaker. With none, nothing is held out of enrolment. */
  readonly clips: number;
}

export type Control = Pick<ReadOptions, 'signal' | 'onSkippedTrack'>;

/** The audio that enrolment has not touched. */
export interface HeldOut {
  readonly sessions: readonly Session[];
  /** How much of the first of them was enrolled. */
  readonly skipSeconds: number;
}

/** Where a test clip comes from, compared with what its speaker was enrolled on. */
export type ClipSource = 'other-recording' | 'other-file' | 'same-recording';

/** A file or a person that was left out. */
export interface Failure {
  readonly subject: string;
  readonly error: ErrorInfo;
}

const samplesIn = (seconds: number): number => Math.round(seconds * WORKING_RATE);

/** Reads sessions by a protocol. A bad file goes to `failures`, and the rest go on. */
export class SessionReader {
  readonly failures: Failure[] = [];

  constructor(
    private readonly protocol: Protocol,
    private readonly control: Control = {},
  ) {}

  /**
   * Takes from the first sessions and holds out the others, the last one always. A lone session is
   * split in time instead: in the middle, if it is too short for a full enrolment and a clip.
   */
  async enrollment(
    sessions: readonly Session[],
  ): Promise<{ takes: Float32Array[]; heldOut: HeldOut }> {
    const { enrollSeconds, clipSeconds, clips } = this.protocol;
    if (clips > 0 && sessions.length === 1) {
      const audio = await this.opening(sessions[0], enrollSeconds + clipSeconds);
      const isShort = audio.length < samplesIn(enrollSeconds + clipSeconds);
      const half = audio.length / WORKING_RATE / 2;
      const skipSeconds = isShort ? Math.min(enrollSeconds, half) : enrollSeconds;
      const takes = [audio.subarray(0, samplesIn(skipSeconds))];
      return { takes, heldOut: { sessions, skipSeconds } };
    }
    const takes: Float32Array[] = [];
    const available = clips > 0 ? sessions.length - 1 : sessions.length;
    for (let wanted = samplesIn(enrollSeconds); wanted > 0 && takes.length < available;) {
      const take = await this.opening(sessions[takes.length], wanted / WORKING_RATE);
      takes.push(take);
      wanted -= take.length;
    }
    return { takes, heldOut: { sessions: sessions.slice(takes.length), skipSeconds: 0 } };
  }

  /** Test clips, shared evenly among the sessions. A session shorter than a clip is one as it is. */
  async *clips(heldOut: HeldOut): AsyncGenerator<{ samples: Float32Array; source: ClipSource }> {
    const { sessions, skipSeconds } = heldOut;
    const { clipSeconds } = this.protocol;
    const leastSpeech = Math.min(MIN_SPEECH_SECONDS, MIN_SPEECH_SHARE * clipSeconds);
    let left = this.protocol.clips;
    for (const [index, session] of sessions.entries()) {
      if (left === 0) return;
      const leftAfter = left - Math.ceil(left / (sessions.length - index));
      const other = session[0].recording === undefined ? 'other-file' : 'other-recording';
      let place = 0;
      for await (const samples of piecesOf(this.read(session), skipSeconds, clipSeconds)) {
        const isEnrolled = place === 0;
        const isRemnant = ++place > 2 && samples.length < samplesIn(clipSeconds);
        if (isEnrolled || isRemnant) continue;
        if ((await cutPauses([samples])).soundSeconds < leastSpeech) continue;
        yield { samples, source: skipSeconds > 0 ? 'same-recording' : other };
        if (--left === leftAfter) break;
      }
    }
  }

  /** Reads no further than `seconds`. */
  async opening(session: Session, seconds: number): Promise<Float32Array> {
    for await (const piece of piecesOf(this.read(session), seconds, seconds)) return piece;
    return new Float32Array(0);
  }

  /** In one pass over each file's channel. */
  private async *read(session: Session): AsyncGenerator<Float32Array> {
    const { signal, onSkippedTrack } = this.control;
    for (const entries of groupBy(session, ({ file, channel }) => `${channel} ${file}`).values()) {
      const [{ file, start, end, channel = this.protocol.channel }] = entries;
      const options = { channel, allowDamaged: this.protocol.allowDamaged, signal, onSkippedTrack };
      const ranges = entries.map(({ start = 0, end = Infinity }) => ({ start, end }));
      try {
        yield* entries.length === 1
          ? readAudio(audioFile(file), { ...options, start, end })
          : readRanges(audioFile(file), { ...options, ranges });
      } catch (error) {
        signal?.throwIfAborted();
        this.failures.push({ subject: file, error: describeError(error) });
      }
    }
  }
}

/** Cuts a stream into pieces: the first of `firstSeconds`, the rest of `seconds` but for the last. */
async function* piecesOf(
  chunks: AsyncIterable<Float32Array>,
  firstSeconds: number,
  seconds: number,
): AsyncGenerator<Float32Array> {
  let parts: Float32Array[] = [];
  let wanted = samplesIn(firstSeconds);
  for await (let chunk of chunks) {
    while (chunk.length >= wanted) {
      yield joinSamples([...parts, chunk.subarray(0, wanted)]);
      chunk = chunk.subarray(wanted);
      parts = [];
      wanted = samplesIn(seconds);
    }
    if (chunk.length > 0) parts.push(chunk);
    wanted -= chunk.length;
  }
  if (parts.length > 0) yield joinSamples(parts);
}
