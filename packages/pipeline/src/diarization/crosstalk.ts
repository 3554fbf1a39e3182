// Keeps each sound on one channel only, so that a voice is never heard twice.
import {
  MelSpectrogram,
  WORKING_RATE,
  joinSamples,
  type MelSettings,
  type Stage,
} from '@whospoke/dsp';
import { addTo, dot, rowOf } from '@whospoke/models';

const SPECTRUM: MelSettings = {
  frameMs: 20,
  hopMs: 20,
  window: 'hann',
  bands: 24,
  lowHz: 150,
  highHz: 3800,
};
const { bands: BANDS } = SPECTRUM;
// These count frames.
/** A channel is muted or not for this long. */
const STEP = 5;
/** Two channels are compared over this much of the past, */
const CONTEXT = 75;
/** at every delay up to this. */
const MOST_LAG = 30;
/** A shorter delay is a distance between microphones, and does not tell which has the copy. */
const ECHO_LAG = 3;
/** A channel stays open this long after a sound of its own. */
const HANGOVER = 10;
const HISTORY = 200;
const STEP_SAMPLES = (STEP * SPECTRUM.hopMs * WORKING_RATE) / 1000;
const FADE_SAMPLES = 80;

/** Above this correlation of their spectral changes, two channels carry the same sound. */
const SAME_SOUND = 0.55;
/** Below this one, they carry different sounds. */
const DIFFERENT_SOUNDS = 0.3;
// These are ratios of power.
/** Copies closer in level than this are one sound, as in stereo, and the first channel carries it. */
const ONE_SOUND = 8;
/** A channel's own sound stands this far above its noise and what leaks into it. */
const MARGIN = 4;
/** To end a muting takes more, since a room makes some syllables leak more than others. */
const OPENING_MARGIN = 12;

/** A sound this far under its channel's speech, and under another channel's, is a headphone's spill. */
const FAINT = 300;
/** Per frame. A channel's level of speech is its loudest sound, which halves in 14 s. */
const LEVEL_DECAY = 0.999;

/** How one channel leaks into another. */
interface Coupling {
  readonly gain: number;
  readonly lag: number;
}

const sum = (values: Float32Array): number => values.reduce((a, b) => a + b, 0);

/** One channel's latest frames, the newest last. */
class History {
  readonly powers = new Float32Array(HISTORY);
  /** Per frame and band, how the compressed power has changed. */
  readonly changes = new Float32Array(HISTORY * BANDS);
  level = 0;
  private readonly spectrogram = new MelSpectrogram(SPECTRUM);
  private before: Float32Array[] = [];

  push(step: Float32Array): void {
    const frames = this.spectrogram.push(step);
    this.powers.copyWithin(0, frames.rows);
    this.changes.copyWithin(0, frames.rows * BANDS);
    for (let frame = 0, at = HISTORY - frames.rows; frame < frames.rows; frame++, at++) {
      const roots = rowOf(frames, frame).map((power) => Math.sqrt(Math.sqrt(power)));
      const [earlier = roots, previous = roots] = this.before;
      this.powers[at] = sum(rowOf(frames, frame));
      this.changes.set(
        roots.map((root, band) => root - earlier[band]),
        at * BANDS,
      );
      this.before = [previous, roots];
    }
    this.level = Math.max(this.level * LEVEL_DECAY ** STEP, sum(this.powersAt(0, STEP)) / STEP);
  }

  /** The powers of `length` frames that ended `ago` frames ago. */
  powersAt(ago: number, length: number): Float32Array {
    return this.powers.subarray(HISTORY - ago - length, HISTORY - ago);
  }

  changesAt(ago: number): Float32Array {
    return this.changes.subarray((HISTORY - ago - CONTEXT) * BANDS, (HISTORY - ago) * BANDS);
  }

  get noise(): number {
    const heard = this.powers.filter((power) => power > 0).sort();
    return heard[Math.floor(heard.length / 10)] ?? 0;
  }

  get isActive(): boolean {
    return sum(this.powersAt(0, CONTEXT)) / CONTEXT > MARGIN * this.noise;
  }
}

/** The lag of `copy` behind `source` at which they are most alike, and their correlation there. */
function align(source: History, copy: History): { lag: number; correlation: number } {
  const later = copy.changesAt(0);
  const energy = dot(later, later);
  let best = { lag: 0, correlation: 0 };
  for (let lag = 0; lag <= MOST_LAG; lag++) {
    const earlier = source.changesAt(lag);
    const correlation = dot(earlier, later) / Math.sqrt(dot(earlier, earlier) * energy);
    if (correlation > best.correlation) best = { lag, correlation };
  }
  return best;
}

/** The median ratio of their powers while the source is loud. */
function gainBetween(source: History, copy: History, lag: number): number {
  const [from, to] = [source.powersAt(lag, CONTEXT), copy.powersAt(0, CONTEXT)];
  const loud = sum(from) / CONTEXT;
  const ratios = to.map((power, i) => power / from[i]).filter((_, i) => from[i] > loud);
  return ratios.sort()[ratios.length >> 1] ?? Infinity;
}

/**
 * Mutes a channel while it holds nothing but a copy of another: bleed, an echo, or the other side
 * of a stereo pair. It learns how the channels leak into each other as it goes. Mono passes as it is.
 */
export class CrosstalkGate implements Stage<readonly Float32Array[], Float32Array[]> {
  private readonly histories: History[];
  /** By the channel with the copy, and then by its source. */
  private readonly couplings: Map<number, Coupling>[];
  /** Per channel, the frame at which it last had a sound of its own. */
  private readonly lastOwn: number[];
  private readonly wasMuted: boolean[] = [];
  /** Steps that were heard and await their turn, each with all its channels. */
  private readonly delayed: Float32Array[][] = [];
  private pending: Float32Array[];
  private frames = 0;

  /** With `looksAhead`, the output lags a second, and even the start of the first copy is muted. */
  constructor(
    readonly channels: number,
    private readonly looksAhead: boolean,
  ) {
    this.histories = Array.from({ length: channels }, () => new History());
    this.couplings = this.histories.map(() => new Map());
    this.lastOwn = this.histories.map(() => -Infinity);
    this.pending = this.histories.map(() => new Float32Array());
  }

  push(channels: readonly Float32Array[]): Float32Array[] {
    if (this.channels === 1) return [...channels];
    const all = channels.map((samples, i) => joinSamples([this.pending[i], samples]));
    const steps: Float32Array[][] = [];
    let at = 0;
    for (; at + STEP_SAMPLES <= all[0].length; at += STEP_SAMPLES) {
      this.hear(all.map((samples) => samples.slice(at, at + STEP_SAMPLES)));
      if (this.delayed.length > (this.looksAhead ? 10 : 0)) steps.push(this.gateNext());
    }
    this.pending = all.map((samples) => samples.slice(at));
    return this.joined(steps);
  }

  finish(): Float32Array[] {
    const steps = [...this.delayed].map(() => this.gateNext());
    const rest = this.pending.map((samples, i) => (this.wasMuted[i] ? samples.fill(0) : samples));
    return this.joined([...steps, rest]);
  }

  private joined(steps: readonly Float32Array[][]): Float32Array[] {
    return this.histories.map((_, channel) => joinSamples(steps.map((step) => step[channel])));
  }

  private hear(step: Float32Array[]): void {
    this.delayed.push(step);
    this.histories.forEach((history, channel) => history.push(step[channel]));
    if ((this.frames += STEP) % (3 * STEP) > 0) return;
    const isActive = this.histories.map((history) => history.isActive);
    for (let second = 1; second < this.channels; second++) {
      for (let first = 0; first < second; first++) {
        if (isActive[first] && isActive[second]) this.compare(first, second);
        else if (isActive[first]) this.weaken(first, second);
        else if (isActive[second]) this.weaken(second, first);
      }
    }
  }

  private compare(first: number, second: number): void {
    const [a, b] = [this.histories[first], this.histories[second]];
    const [forward, backward] = [align(a, b), align(b, a)];
    const { lag, correlation } = forward.correlation >= backward.correlation ? forward : backward;
    if (correlation < SAME_SOUND) {
      const gain = this.couplings[second].get(first)?.gain ?? 0;
      if (correlation < DIFFERENT_SOUNDS && gain >= ONE_SOUND) this.couplings[second].delete(first);
      this.weaken(first, second);
      this.weaken(second, first);
    } else if (lag >= ECHO_LAG) {
      const [source, copy] =
        lag === forward.lag && correlation === forward.correlation
          ? [first, second]
          : [second, first];
      this.couple(source, copy, lag);
    } else {
      const [gain, reverse] = [gainBetween(a, b, 0), gainBetween(b, a, 0)];
      if (reverse < 1 / ONE_SOUND) this.couple(second, first, 0);
      else if (gain < 1 / ONE_SOUND) this.couple(first, second, 0);
      else this.couplings[second].set(first, { gain: ONE_SOUND, lag: 0 });
    }
  }

  private couple(source: number, copy: number, lag: number): void {
    const gain = gainBetween(this.histories[source], this.histories[copy], lag);
    this.couplings[copy].set(source, { gain, lag });
    if ((this.couplings[source].get(copy)?.gain ?? 0) >= ONE_SOUND) {
      this.couplings[source].delete(copy);
    }
    // A stream cannot wait to measure the way back, so until then it is taken to be the same.
    if (!this.looksAhead && gain < 1 / ONE_SOUND && !this.couplings[source].has(copy)) {
      this.couplings[source].set(copy, { gain, lag });
    }
  }

  /** No more can be leaking into a channel than it holds. */
  private weaken(source: number, copy: number): void {
    const coupling = this.couplings[copy].get(source);
    if (!coupling) return;
    const gain = gainBetween(this.histories[source], this.histories[copy], coupling.lag);
    if (gain < Math.min(coupling.gain, 1) / ONE_SOUND) {
      this.couplings[copy].set(source, { ...coupling, gain });
    }
  }

  /** The power that reaches a channel from the others, whose reverberation halves with each step. */
  private leakInto(channel: number, ago: number, isMuted: readonly boolean[]): number {
    let leak = 0;
    for (const [source, { gain, lag }] of this.couplings[channel]) {
      if (isMuted[source] && lag === 0) continue;
      const powerAt = (back: number): number =>
        sum(this.histories[source].powersAt(Math.max(0, ago + lag - 1) + back * STEP, STEP + 2)) /
        STEP /
        2 ** back;
      leak += gain * Math.max(powerAt(0), powerAt(1), powerAt(2));
    }
    return leak;
  }

  /** Such a copy is too thin to be matched with its source, so its level has to give it away. */
  private isSpill(history: History, power: number, ago: number): boolean {
    const isLouder = (other: History): boolean =>
      other !== history && sum(other.powersAt(ago, MOST_LAG)) / MOST_LAG > FAINT * power;
    return history.level > FAINT * power && this.histories.some(isLouder);
  }

  private gateNext(): Float32Array[] {
    const step = this.delayed.shift()!;
    const ago = this.delayed.length * STEP;
    const isMuted: boolean[] = [];
    for (let channel = this.channels - 1; channel >= 0; channel--) {
      const history = this.histories[channel];
      const { noise } = history;
      const leak = this.leakInto(channel, ago, isMuted);
      const now = this.frames - ago;
      const margin = this.wasMuted[channel] ? OPENING_MARGIN : MARGIN;
      const power = sum(history.powersAt(ago, STEP)) / STEP;
      const isSpill = this.isSpill(history, power, ago);
      const isOwn = !isSpill && power > margin * leak + MARGIN * noise;
      if (isOwn) this.lastOwn[channel] = now;
      isMuted[channel] =
        now - this.lastOwn[channel] > HANGOVER && (isSpill || MARGIN * leak > noise);
      fade(step[channel], this.wasMuted[channel] ? 0 : 1, isMuted[channel] ? 0 : 1);
      this.wasMuted[channel] = isMuted[channel];
    }
    return step;
  }
}

/** Goes from one gain to another without a click, in place. */
function fade(samples: Float32Array, from: number, to: number): void {
  for (let i = 0; i < FADE_SAMPLES; i++) samples[i] *= from + ((to - from) * i) / FADE_SAMPLES;
  if (to === 0) samples.fill(0, FADE_SAMPLES);
}

/** The sum of channels that have passed the gate, and so cannot cancel each other. */
export function mixed([first, ...others]: readonly Float32Array[]): Float32Array {
  const mix = first.slice();
  for (const samples of others) addTo(mix, samples);
  return mix;
}
