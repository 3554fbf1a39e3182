// The heavy part of an enrolment, which stores nothing and may run anywhere: decode, cut, find
// the speech, and reduce it to statistics.
import { AudioError, type AudioSource } from '@whospoke/dsp';
import { WhospokeError, describeError, type ErrorInfo } from '../core/errors.js';
import type { Timeline } from '../core/timeline.js';
import { modelToStore } from '../identification/model-cache.js';
import type { Embedding, EmbeddingMethod, Method } from '../methods/method.js';
import { statisticsOf } from '../methods/speech.js';
import type { LazyNetwork } from '../networks/networks.js';
import {
  POWERSET,
  SEGMENTATION_LAYOUT,
  type SegmentationNetwork,
} from '../networks/segmentation.js';
import { MIN_ENROLLMENT_SECONDS } from '../store/limits.js';
import { byCodeUnits } from '../store/names.js';
import { fitsOnePerson, type Enrollee } from '../store/speakers.js';
import { unpackInPieces, type Speech } from '../store/speech.js';
import type { ModelRow, Recording, RecordingInfo } from '../store/tables.js';
import { readFile, type FileOptions, type ReadFile } from './reading.js';
import { isUneven, requireOneParty, requireOneVoice } from './several-voices.js';
import { holdsSpeech } from './speech-meter.js';
import { flawsOf, type Flaw } from './warnings.js';

/** What enrolment runs on. */
export interface Blocks {
  /** Makes the model. */
  readonly method: Method;
  /** Tells voices apart. It is the method, unless that has no embeddings. */
  readonly judge: EmbeddingMethod;
  /** Counts the speech, and notices a second speaker. Without it, the embedded VAD counts. */
  readonly segmentation?: LazyNetwork<SegmentationNetwork>;
  diarize(speech: Speech, signal?: AbortSignal): Promise<Timeline>;
}

export interface FileToEnroll {
  readonly label: string | null;
  /** Called when the file's turn comes. */
  source(): AudioSource;
  readonly options: FileOptions;
}

/** A clip that could not be used, by its place in the list. */
export interface Failure {
  readonly index: number;
  readonly label: string | null;
  readonly error: ErrorInfo;
}

export interface PreparedClip {
  readonly index: number;
  readonly recording: Recording;
  readonly flaws: readonly Flaw[];
  /** The method's `enrollment` statistics. Absent if the recording was already stored. */
  readonly statistics?: unknown;
  /** The judge's, where it is another method. */
  readonly judgeStatistics?: unknown;
}

/** Plain data, which can cross threads and machines. */
export interface PreparedEnrollment {
  readonly enrollee: Enrollee;
  readonly force?: boolean;
  readonly compare?: boolean;
  readonly clips: readonly PreparedClip[];
  readonly failures: readonly Failure[];
  /** Whether speech was left out for want of room. */
  readonly isTruncated: boolean;
  /** Of a new speaker, in case all their clips are accepted. */
  readonly model?: ModelRow;
}

/** Of a second local speaker, over all windows: a sign that is worth diarizing for. */
const SECOND_SPEAKER_SECONDS = 1;

export const nameOf = (index: number, label: string | null): string => label ?? `Clip ${index + 1}`;

/** Reads files until a speaker would be full. `stored` are the recordings that need no more work. */
export async function prepareClips(
  blocks: Blocks,
  files: readonly FileToEnroll[],
  stored: readonly RecordingInfo[],
  force: boolean = false,
): Promise<Pick<PreparedEnrollment, 'clips' | 'failures' | 'isTruncated'>> {
  // A network that will not load is no fault of any file.
  await blocks.segmentation?.load();
  const clips: PreparedClip[] = [];
  const failures: Failure[] = [];
  const known = new Map(stored.map(({ id, speechSeconds }) => [id, speechSeconds]));
  const taken = new Map<string, PreparedClip>();
  let bytes = 0;
  let isTruncated = false;
  for (const [index, { label, source, options }] of files.entries()) {
    if (!fitsOnePerson(taken.size, bytes)) return { clips, failures, isTruncated: true };
    try {
      const file = await readFile(source(), options);
      const { speech } = file;
      const earlier = taken.get(speech.id);
      if (earlier) {
        clips.push({ index, recording: { ...earlier.recording, label }, flaws: [] });
        continue;
      }
      const speechSeconds = known.get(speech.id);
      const heard =
        speechSeconds === undefined
          ? await hearOnePerson(blocks, file, nameOf(index, label), {
              force,
              signal: options.signal,
            })
          : { speechSeconds };
      const clip = clipOf({ index, label }, speech, heard);
      clips.push(clip);
      taken.set(speech.id, clip);
      bytes += speech.pcm.length;
      isTruncated ||= file.isTruncated;
    } catch (error) {
      if (!(error instanceof AudioError || error instanceof WhospokeError)) throw error;
      failures.push({ index, label, error: describeError(error) });
    }
  }
  return { clips, failures, isTruncated };
}

export function clipOf(
  { index, label }: Omit<Failure, 'error'>,
  speech: Speech,
  {
    speechSeconds,
    statistics,
    judgeStatistics,
  }: Pick<Heard, 'speechSeconds' | 'statistics' | 'judgeStatistics'>,
): PreparedClip {
  const recording = { ...speech, label, speechSeconds, addedAt: new Date().toISOString() };
  return { index, recording, flaws: flawsOf(speech), statistics, judgeStatistics };
}

/** By id, as a rebuild takes them, so that a model does not depend on the order of enrolment. */
export const inStoredOrder = (parts: readonly { id: string; statistics?: unknown }[]): unknown[] =>
  parts.toSorted((a, b) => byCodeUnits(a.id, b.id)).map(({ statistics }) => statistics);

/** The model of a new speaker, if their clips are enough, and all different. */
export function firstModel(method: Method, clips: readonly PreparedClip[]): ModelRow | undefined {
  const statistics = inStoredOrder(
    clips.map(({ recording: { id }, statistics }) => ({ id, statistics })),
  );
  const seconds = clips.reduce((sum, { recording }) => sum + recording.speechSeconds, 0);
  if (seconds < MIN_ENROLLMENT_SECONDS || statistics.includes(undefined)) return undefined;
  return modelToStore(
    method,
    clips.map(({ recording }) => recording),
    statistics,
  );
}

interface Heard extends Pick<PreparedClip, 'statistics' | 'judgeStatistics'> {
  readonly speechSeconds: number;
  /** The lesser of the two detectors' counts: each takes some other sounds for speech. */
  readonly sureSeconds: number;
  readonly mayHoldOthers: boolean;
}

interface Control {
  readonly force?: boolean;
  readonly signal?: AbortSignal;
}

/** Throws unless the file holds speech and, without `force`, only one person's. */
async function hearOnePerson(
  blocks: Blocks,
  file: ReadFile,
  name: string,
  control: Control,
): Promise<Heard> {
  const heard = await hear(blocks, file.speech, control);
  if (!holdsSpeech(heard.sureSeconds, file.soundSeconds)) {
    throw new WhospokeError('too-little-speech', `No speech was found in ${name}.`);
  }
  if (control.force) return heard;
  await requireOneParty(blocks.judge, file, name);
  if (heard.mayHoldOthers) {
    const timeline = await blocks.diarize(file.speech, control.signal);
    await requireOneVoice(blocks.judge, file, timeline, name);
  }
  return heard;
}

/** Goes through all of a recording a few seconds at a time, and embeds each moment once. */
export async function hear(
  { method, judge, segmentation }: Blocks,
  speech: Speech,
  { force, signal }: Control,
): Promise<Heard> {
  const { extractor, segmenter, space } = judge;
  const embeddings: Embedding[] = [];
  let [pooled, seconds]: [unknown, number] = [undefined, 0];
  for await (const segment of segmenter.segments(unpackInPieces(speech))) {
    signal?.throwIfAborted();
    seconds += segment.seconds;
    if (force && judge !== method) continue;
    const part = await extractor.statistics(segment.frames, 'enrollment');
    pooled = pooled === undefined ? part : extractor.pool([pooled, part]);
    if (!force) embeddings.push(space.embed(part, embeddings.at(0)?.band ?? space.band(part)));
  }
  const own =
    judge === method ? undefined : await statisticsOf(method, unpackInPieces(speech), 'enrollment');
  const activity = segmentation && (await activityOf(await segmentation.load(), speech, signal));
  const hasStatistics = judge === method || own !== undefined;
  const speechSeconds = activity?.speech ?? seconds;
  return {
    ...(judge === method
      ? { statistics: pooled }
      : { statistics: own?.statistics, judgeStatistics: pooled }),
    speechSeconds: Math.floor(100 * speechSeconds) / 100,
    sureSeconds: hasStatistics ? Math.min(seconds, speechSeconds) : 0,
    mayHoldOthers: (activity?.others ?? 0) >= SECOND_SPEAKER_SECONDS || isUneven(judge, embeddings),
  };
}

/** Seconds of speech, and of those in which someone speaks who is not their window's main speaker. */
async function activityOf(
  network: SegmentationNetwork,
  speech: Speech,
  signal?: AbortSignal,
): Promise<{ speech: number; others: number }> {
  const activity = { speech: 0, others: 0 };
  for (const window of unpackInPieces(speech, SEGMENTATION_LAYOUT.window)) {
    signal?.throwIfAborted();
    const [{ rows, columns, data, hopSeconds }] = await network.segment([window]);
    const spoken = [0, 0, 0];
    for (let frame = 0; frame < rows; frame++) {
      const classes = data.subarray(frame * columns, (frame + 1) * columns);
      const speakers = POWERSET[classes.indexOf(Math.max(...classes))];
      for (const speaker of speakers) spoken[speaker] += hopSeconds;
      if (speakers.length > 0) activity.speech += hopSeconds;
    }
    activity.others += spoken[0] + spoken[1] + spoken[2] - Math.max(...spoken);
  }
  return activity;
}
