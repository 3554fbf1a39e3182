import { readAudio, type AudioSource, type ReadOptions } from '@whospoke/dsp';
import { WhospokeError } from '../core/errors.js';
import { CandidateCache, type Candidates } from '../identification/candidates.js';
import { DEFAULT_MIN_CONFIDENCE, checkDecisionSettings } from '../identification/decision.js';
import { defaultMethod, loadMethod } from '../methods/index.js';
import { isEmbeddingMethod, type EmbeddingMethod, type Method } from '../methods/method.js';
import type { Networks } from '../networks/networks.js';
import { MemoryStore } from '../store/memory-store.js';
import type { Store } from '../store/store.js';
import type { ListenOptions, RecognizerOptions, TimelineOptions } from './options.js';

/** What all of a recognizer's calls share. Each part is loaded when it is first needed. */
export class Context<Audio> {
  readonly store: Store;
  private openedNetworks?: Promise<Networks | undefined>;
  private loadedCache?: Promise<CandidateCache>;
  private loadedUbm?: Promise<Method>;

  constructor(
    private readonly options: RecognizerOptions,
    readonly sourceOf: (audio: Audio) => AudioSource,
  ) {
    checkDecisionSettings(options);
    this.store = options.store ?? new MemoryStore();
  }

  /** Whichever networks are at hand, whatever the method. */
  networks(): Promise<Networks | undefined> {
    const { networks } = this.options;
    return (this.openedNetworks ??= Promise.resolve(
      typeof networks === 'function' ? networks() : networks,
    ));
  }

  async method(): Promise<Method> {
    return (await this.candidateCache()).method;
  }

  /** The method if it has embeddings. `ubm` stands in for one that has none. */
  async embeddingMethod(): Promise<EmbeddingMethod> {
    const method = await this.method();
    if (isEmbeddingMethod(method)) return method;
    const { background } = this.options.settings ?? {};
    return (await (this.loadedUbm ??= loadMethod('ubm', { background }))) as EmbeddingMethod;
  }

  candidateCache(): Promise<CandidateCache> {
    return (this.loadedCache ??= this.loadMethod().then(
      (method) => new CandidateCache(this.store, method, this.options.onRebuild),
    ));
  }

  /** The people named, or else everyone. Throws if that is nobody. */
  async candidates(speakers?: readonly string[], signal?: AbortSignal): Promise<Candidates> {
    const candidates = await (await this.candidateCache()).of(speakers, signal);
    if (candidates) return candidates;
    if ((speakers ?? (await this.store.list())).length > 0) {
      throw new WhospokeError(
        'too-little-speech',
        'This method finds no voice in the enrolled speech. Add clearer recordings.',
      );
    }
    const message = speakers ? 'The list of speakers is empty.' : 'Nobody is enrolled yet.';
    throw new WhospokeError('no-speakers', message);
  }

  minConfidence(options: ListenOptions): number {
    const minConfidence =
      options.minConfidence ?? this.options.minConfidence ?? DEFAULT_MIN_CONFIDENCE;
    checkDecisionSettings({ minConfidence });
    return minConfidence;
  }

  async *read(
    audio: Audio,
    options: ReadOptions & Pick<TimelineOptions, 'onSamples'>,
  ): AsyncGenerator<Float32Array> {
    for await (const chunk of readAudio(this.sourceOf(audio), options)) {
      options.onSamples?.(chunk);
      yield chunk;
    }
  }

  async close(): Promise<void> {
    const { networks } = this.options;
    const opened = typeof networks === 'function' ? this.openedNetworks : networks;
    await (await Promise.resolve(opened).catch(() => undefined))?.close();
  }

  private async loadMethod(): Promise<Method> {
    const { method, settings = {} } = this.options;
    if (typeof method === 'object') return method;
    const networks = (): Promise<Networks | undefined> => this.networks();
    if (typeof method === 'function') return method(networks);
    return loadMethod(method ?? (await defaultMethod(settings, networks)), settings, networks);
  }
}
