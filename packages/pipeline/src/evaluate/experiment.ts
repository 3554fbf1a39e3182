import { Readable } from 'node:stream';
import { toBytes } from '../core/cbor.js';
import { checkRange } from '../core/checks.js';
import { checkDecisionSettings, DEFAULT_MIN_CONFIDENCE } from '../identification/decision.js';
import { runBatch } from '../node/batch.js';
import { resultOf, type Job, type JobResult } from '../node/jobs.js';
import type {
  EnrolledSpeaker,
  EnrollmentSet,
  Findings,
  SpeakerSessions,
} from '../protocol/scoring.js';
import type { Failure, Protocol } from '../protocol/sessions.js';
import { LIMITS } from '../store/limits.js';
import { backEndOf, configureMethods, EVALUATION_LIMITS } from './evaluation.js';
import type { MethodConfig, Provenance, RecognitionOptions } from './evaluation.js';

type EvaluationJob = Extract<Job, { protocol: Protocol }>;
type Found<J extends EvaluationJob> =
  (JobResult<J> extends Findings<infer F> ? F : never) | undefined;

/** Enrols some speakers with each method, tests against them, and gathers what was left out. */
export class Experiment {
  readonly methods: readonly string[];
  readonly minConfidence: number;
  /** Per method, once the speakers are enrolled. */
  readonly enrollmentSets: EnrollmentSet[] = [];
  private readonly failuresBySubject = new Map<string, Failure>();
  private batchesDone = 0;

  private constructor(
    private readonly options: RecognitionOptions,
    private readonly protocol: Protocol,
    private readonly configs: readonly MethodConfig[],
    readonly provenance: Provenance,
  ) {
    this.methods = configs.map(({ method }) => method);
    this.minConfidence = options.minConfidence ?? DEFAULT_MIN_CONFIDENCE;
  }

  static async open(options: RecognitionOptions, lengths: Protocol): Promise<Experiment> {
    checkRange('The seconds to enrol', lengths.enrollSeconds, 1, LIMITS.speechSecondsPerSpeaker);
    checkRange('The seconds per clip', lengths.clipSeconds, 0.1, EVALUATION_LIMITS.clipSeconds);
    checkDecisionSettings(options);
    const { channel, allowDamaged } = options;
    const { configs, provenance } = await configureMethods(options, false);
    return new Experiment(options, { ...lengths, channel, allowDamaged }, configs, provenance);
  }

  /** Each file or person once. */
  get failures(): Failure[] {
    return [...this.failuresBySubject.values()];
  }

  /** Those whom every method could enrol. They make the enrolment set, in this order. */
  async enroll(speakers: readonly SpeakerSessions[]): Promise<EnrolledSpeaker[]> {
    const { protocol, configs } = this;
    const jobs = speakers.map(
      (speaker) => ({ kind: 'enrollSpeaker', ...speaker, protocol }) as const,
    );
    const found = await this.runAll(() => jobs);
    const enrolled = found.map((own) => own.filter((_speaker, i) => found.every((all) => all[i])));
    for (const [m, config] of configs.entries()) {
      const models = enrolled[m].map((speaker) => speaker!.model);
      this.enrollmentSets[m] = await completed(models, config);
    }
    return enrolled[0] as EnrolledSpeaker[];
  }

  /** Per method and test, what a job found. */
  test<J extends EvaluationJob>(
    jobsOf: (common: { protocol: Protocol; enrollmentSet: Uint8Array }) => readonly J[],
  ): Promise<Found<J>[][]> {
    return this.runAll((m) => {
      const bytes = toBytes(this.enrollmentSets[m]);
      const enrollmentSet = new Uint8Array(new SharedArrayBuffer(bytes.length));
      enrollmentSet.set(bytes);
      return jobsOf({ protocol: this.protocol, enrollmentSet });
    });
  }

  private async runAll<J extends EvaluationJob>(
    jobsOf: (method: number) => readonly J[],
  ): Promise<Found<J>[][]> {
    const { signal, onSkippedTrack } = this.options;
    const found: Found<J>[][] = this.configs.map(() => []);
    for (const [m, config] of this.configs.entries()) {
      const jobs = jobsOf(m);
      const onProgress = (done: number): void =>
        this.options.onProgress?.((this.batchesDone + done / jobs.length) / (2 * found.length));
      for await (const outcome of runBatch(jobs, {
        ...config,
        signal,
        onProgress,
        onSkippedTrack,
      })) {
        const findings = resultOf<J>(outcome) as Findings<Found<J>>;
        found[m].push(findings.found);
        for (const failure of findings.failures) {
          this.failuresBySubject.set(failure.subject, failure);
        }
      }
      this.batchesDone++;
    }
    return found;
  }
}

/** Where models depend on everyone's speech, the jobs could only gather its statistics. */
async function completed(models: unknown[], config: MethodConfig): Promise<EnrollmentSet> {
  const backEnd = await backEndOf(config);
  if (!backEnd.isJoint || models.length === 0) return { models, shared: undefined };
  const shared = await backEnd.trainShared(Readable.from(models));
  return { models: models.map((own) => backEnd.enroll(own as unknown[], shared)), shared };
}
