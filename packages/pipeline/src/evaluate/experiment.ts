import { checkRange } from '../core/checks.js';
import { checkDecisionSettings, DEFAULT_MIN_CONFIDENCE } from '../identification/decision.js';
import { DEFAULT_METHOD, type MethodName } from '../methods/index.js';
import type { Method } from '../methods/method.js';
import { enrollmentStatistics } from '../methods/speech.js';
import { LIMITS } from '../store/limits.js';
import { loadMethods, type Enrolled, type Setup, type Tasks, type Voice } from './bench.js';
import type { Failure } from './failure.js';
import { EVALUATION_LIMITS } from './limits.js';
import type { RecognitionOptions } from './options.js';
import { readEnrollment, type Protocol } from './split.js';
import { performAll, type Input, type Output } from './tasks.js';

/** Enrols some voices, then tests against them, and gathers what had to be left out. */
export class Experiment {
  readonly methods: readonly MethodName[];
  readonly minConfidence: number;
  private readonly failuresBySubject = new Map<string, Failure>();
  private setup: Setup;

  constructor(
    private readonly options: RecognitionOptions,
    lengths: Omit<Protocol, 'reading'>,
  ) {
    const { methods = [DEFAULT_METHOD], settings, channel, allowDamaged } = options;
    checkRange('The number of methods', methods.length, 1);
    checkRange('The seconds to enrol', lengths.enrollSeconds, 1, LIMITS.speechSecondsPerSpeaker);
    checkRange('The seconds per clip', lengths.clipSeconds, 0.1, EVALUATION_LIMITS.clipSeconds);
    checkDecisionSettings(options);
    this.methods = [...new Set(methods)];
    this.minConfidence = options.minConfidence ?? DEFAULT_MIN_CONFIDENCE;
    const protocol = { ...lengths, reading: { channel, allowDamaged } };
    this.setup = { methods: this.methods, settings, protocol, shared: [], models: [] };
  }

  /** Each file or person once. */
  get failures(): Failure[] {
    return [...this.failuresBySubject.values()];
  }

  /** Those who could be enrolled. They become the candidates, in this order. */
  async enroll(voices: readonly Voice[]): Promise<Enrolled[]> {
    const shared: unknown[] = [];
    for (const method of await loadMethods(this.setup)) {
      shared.push(await method.backEnd.trainShared(this.statisticsOf(method, voices)));
    }
    this.setup = { ...this.setup, shared };
    const enrolled = (await this.run('enroll', voices)).filter((voice) => voice !== undefined);
    this.setup = { ...this.setup, models: enrolled.map(({ models }) => models) };
    return enrolled;
  }

  async run<Kind extends keyof Tasks>(
    kind: Kind,
    inputs: readonly Input<Kind>[],
  ): Promise<Output<Kind>[]> {
    const { threads, onProgress } = this.options;
    const before = kind === 'enroll' ? 0 : 0.5;
    const results = await performAll(this.setup, kind, inputs, threads, (done) =>
      onProgress?.(before + done / 2),
    );
    for (const failure of results.flatMap(({ failures }) => failures)) {
      this.failuresBySubject.set(failure.subject, failure);
    }
    return results.map(({ output }) => output);
  }

  private async *statisticsOf(method: Method, voices: readonly Voice[]): AsyncGenerator<unknown[]> {
    for (const { sittings } of voices) {
      // Whatever fails here fails again at enrolment, and is reported there.
      const enrollment = await readEnrollment(sittings, this.setup.protocol, []).catch(
        () => undefined,
      );
      const statistics = await enrollmentStatistics(method, enrollment?.recordings ?? []);
      if (statistics.length > 0) yield statistics;
    }
  }
}
