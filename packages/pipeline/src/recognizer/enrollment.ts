// A recognizer's calls for enrolment.
import { WORKING_RATE, type AudioSource } from '@whospoke/dsp';
import { WhospokeError } from '../core/errors.js';
import { Committer, type Enrollment } from '../enrollment/commit.js';
import {
  firstModel,
  prepareClips,
  type Blocks,
  type FileToEnroll,
  type PreparedEnrollment,
} from '../enrollment/prepare.js';
import { CandidateCache } from '../identification/candidates.js';
import { recordingLabel } from '../store/names.js';
import type { Enrollee } from '../store/speakers.js';
import type { Context } from './context.js';
import type { Clip, EnrollOptions } from './options.js';
import { findVoices } from './timelines.js';

const CHUNK_BYTES = 2 ** 17;

async function* inChunks(bytes: Uint8Array): AsyncGenerator<Uint8Array> {
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
}

export class Enroller<Audio> {
  private committer?: Committer;

  constructor(
    private readonly context: Context<Audio>,
    private readonly labelOf: (audio: Audio) => string | undefined,
  ) {}

  async prepare(
    who: string | Enrollee,
    clips: Clip<Audio> | readonly Clip<Audio>[],
    options: EnrollOptions,
  ): Promise<PreparedEnrollment> {
    const { store } = this.context;
    const { force, compare, onProgress } = options;
    const enrollee = typeof who === 'string' ? await store.enrollee(who) : who;
    const list = [clips].flat() as Clip<Audio>[];
    if (list.length === 0) {
      throw new WhospokeError('invalid-argument', `There is no audio for "${enrollee.speaker}".`);
    }
    const files = list.map((clip, index) =>
      this.fileOf(clip, {
        ...options,
        onProgress: (part) => onProgress?.((index + part) / list.length),
      }),
    );
    const blocks = await this.blocks();
    const stored = enrollee.id === undefined ? [] : await store.recordings(enrollee.id);
    const prepared = await prepareClips(blocks, files, stored, force);
    const model = stored.length === 0 ? firstModel(blocks.method, prepared.clips) : undefined;
    return { ...prepared, enrollee, force, compare, model };
  }

  async commit(prepared: PreparedEnrollment, signal?: AbortSignal): Promise<Enrollment> {
    const { store } = this.context;
    const blocks = await this.blocks();
    const cache = await this.context.candidateCache();
    this.committer ??= new Committer(
      store,
      blocks,
      blocks.judge === blocks.method ? cache : new CandidateCache(store, blocks.judge),
    );
    return this.committer.commit(prepared, signal);
  }

  private async blocks(): Promise<Blocks> {
    const { context } = this;
    return {
      method: await context.method(),
      judge: await context.embeddingMethod(),
      segmentation: (await context.networks())?.segmentation,
      async diarize({ pcm }, signal) {
        const source: AudioSource = { pcm: inChunks(pcm), sampleRate: WORKING_RATE };
        return (await findVoices(context, source as Audio, { signal })).timeline;
      },
    };
  }

  private fileOf(clip: Clip<Audio>, common: EnrollOptions): FileToEnroll {
    const hasOptions = typeof clip === 'object' && clip !== null && 'audio' in clip;
    const { audio, ...own } = hasOptions ? clip : { audio: clip };
    const given = Object.entries(own).filter(([, value]) => value !== undefined);
    const options: EnrollOptions = { ...common, ...Object.fromEntries(given) };
    const { label = this.labelOf(audio) } = options;
    return {
      label: label === undefined ? null : recordingLabel(label),
      source: () => this.context.sourceOf(audio),
      options,
    };
  }
}
