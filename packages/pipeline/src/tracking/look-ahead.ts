import type { Roster } from '../recognition/roster.js';
import { Attendance } from './attendance.js';
import type { Decider } from './decider.js';
import { grouped } from './labels.js';
import { Linker } from './linker.js';
import type { TrackOptions } from './options.js';
import { PassageCutter } from './passage-cutter.js';
import { Passage } from './passage.js';
import { secondsIn, speechIn, type Step } from './steps.js';
import type { Turn } from './timeline.js';
import { indexOfLargest } from './vectors.js';

/** Higher than for finding voices, as models pooled by name are worth trusting for longer. */
const INERTIA = 0.32;
const POOL = 1;

/** Per voice: its place in the roster, or nothing for a stranger. */
type Verdicts = (number | undefined)[];

/**
 * Decides minutes at a time. It finds the voices, names each from all of its speech, and then
 * places the changes anew by how each person sounds in this recording.
 */
export class LookAheadDecider implements Decider {
  private readonly cutter = new PassageCutter();
  private readonly attendance: Attendance;

  constructor(
    private readonly roster: Roster,
    private readonly settings: Required<TrackOptions>,
  ) {
    this.attendance = new Attendance(settings.minConfidence);
  }

  get undecidedFrom(): number | undefined {
    return this.cutter.heldFrom;
  }

  push(steps: readonly Step[]): Turn[] {
    return this.cutter.push(steps).flatMap((passage) => this.decide(passage));
  }

  finish(): Turn[] {
    return this.cutter.finish().flatMap((passage) => this.decide(passage));
  }

  private decide(steps: readonly Step[]): Turn[] {
    const { names, method } = this.roster;
    const passage = new Passage(steps, method);
    const voiceOf = passage.voices();
    const voices = grouped(steps, voiceOf);
    const verdicts = this.settings.closedSet
      ? voices.map((voice) => indexOfLargest(this.logRatios(voice)))
      : this.withSecondChances(voices, this.recognize(voices));
    // Strangers stay apart, under numbers past the roster's: an average of several would fit none.
    const labels = voiceOf.map((voice) => verdicts[voice] ?? names.length + voice);
    return passage.refined(labels, INERTIA).map((label, index) => {
      const { start, end } = steps[index];
      return { start, end, speaker: names[label] ?? null };
    });
  }

  /** Twice over, so that early voices too profit from who turns out to be present. */
  private recognize(voices: readonly Step[][]): Verdicts {
    const ratios = voices.map((voice) => this.logRatios(voice));
    for (const logRatios of ratios) this.attendance.recognize(logRatios);
    return ratios.map((logRatios) => this.attendance.recognize(logRatios));
  }

  /** A voice that is too short to be sure of is judged again, with all that sound like it. */
  private withSecondChances(voices: readonly Step[][], verdicts: Verdicts): Verdicts {
    const { method } = this.roster;
    if (!POOL || !method.embedder || !verdicts.includes(undefined)) return verdicts;
    const embed = method.embedder(speechIn(voices.flat()));
    const linker = new Linker();
    for (const voice of voices) linker.add(embed(speechIn(voice)), secondsIn(voice));
    const speakerOf = linker.speakers();
    const pooled = grouped([...voices.keys()], speakerOf).map((members) =>
      members.length > 1 && members.some((voice) => verdicts[voice] === undefined)
        ? this.attendance.recognize(this.logRatios(members.flatMap((voice) => voices[voice])))
        : undefined,
    );
    return verdicts.map((verdict, voice) => verdict ?? pooled[speakerOf[voice]]);
  }

  private logRatios(voice: readonly Step[]): Float32Array {
    const tally = this.roster.scorer.tally();
    tally.add(speechIn(voice));
    return tally.scores().logRatios;
  }
}
