import type { Span } from '../core/timeline.js';
import type { Embedder, Method } from './frame-method.js';
import { grouped } from './labels.js';
import { Linker } from './linker.js';
import { PassageCutter } from './passage-cutter.js';
import { Passage } from './passage.js';
import { StepCutter, secondsIn, joinedSpeech, type Step } from './steps.js';

export type EmbeddingMethod = Method & Required<Pick<Method, 'embedder'>>;

/** A step's times, and the number of whoever speaks in it. */
export interface NumberedSpan extends Span {
  readonly number: number;
}

/** Finds the voices of each passage as it comes, keeps an embedding of each, and links them last. */
export class Diarizer {
  private readonly steps: StepCutter;
  private readonly passages = new PassageCutter();
  private readonly linker = new Linker();
  /** Numbered by voice. */
  private readonly spans: NumberedSpan[] = [];
  private embed?: Embedder;

  constructor(
    private readonly method: EmbeddingMethod,
    private readonly count?: number,
  ) {
    this.steps = new StepCutter(method);
  }

  push(samples: Float32Array): void {
    for (const passage of this.passages.push(this.steps.push(samples))) this.study(passage);
  }

  /** Every step, numbered by speaker. */
  finish(): NumberedSpan[] {
    const last = [...this.passages.push(this.steps.finish()), ...this.passages.finish()];
    for (const passage of last) this.study(passage);
    const speakers = this.linker.speakers(this.count);
    return this.spans.map((span) => ({ ...span, number: speakers[span.number] }));
  }

  private study(steps: readonly Step[]): void {
    const embed = (this.embed ??= this.method.embedder(joinedSpeech(steps)));
    const voices = new Passage(steps, this.method).voices(this.count);
    const numbers = grouped(steps, voices).map((voice) =>
      this.linker.add(embed(joinedSpeech(voice)), secondsIn(voice)),
    );
    steps.forEach(({ start, end }, step) =>
      this.spans.push({ start, end, number: numbers[voices[step]] }),
    );
  }
}
