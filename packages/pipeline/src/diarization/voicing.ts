// Breaths and knocks on a close microphone pass the VAD. Unlike speech, they have no pitch.
import { WORKING_RATE } from '@whospoke/dsp';
import { dot } from '@whospoke/models';
import { Intervals, type Span } from '../core/intervals.js';

/** The first few harmonics are enough. */
const RATE = 4000;
const DECIMATION = WORKING_RATE / RATE;
const FRAME = 0.04 * RATE;
/** In samples: pitches from 400 down to 70 Hz. */
const PERIODS = { shortest: 10, longest: 57 };
const LEAST_CORRELATION = 0.5;
/** Consonants lie within this distance of a vowel. */
const REACH_SECONDS = 0.3;

/** Averaged down to `RATE`, and differenced, since rumble resembles itself at every lag. */
function lowBand(samples: Float32Array): Float32Array {
  const band = new Float32Array(Math.floor(samples.length / DECIMATION));
  for (let i = 0, before = 0; i < band.length; i++) {
    let sum = 0;
    for (let at = i * DECIMATION; at < (i + 1) * DECIMATION; at++) sum += samples[at];
    band[i] = sum - before;
    before = sum;
  }
  return band;
}

/** Whether the frame at `at` resembles itself a pitch period later. */
function isPeriodic(band: Float32Array, at: number): boolean {
  const frame = band.subarray(at, at + FRAME);
  const energy = dot(frame, frame);
  let laterEnergy = energy;
  for (let lag = 1; lag <= PERIODS.longest; lag++) {
    laterEnergy += band[at + lag + FRAME - 1] ** 2 - band[at + lag - 1] ** 2;
    if (lag < PERIODS.shortest) continue;
    let product = 0;
    for (let i = at; i < at + FRAME; i++) product += band[i] * band[i + lag];
    if (product > LEAST_CORRELATION * Math.sqrt(energy * laterEnergy)) return true;
  }
  return false;
}

/** The parts of these spans of the samples that lie near a vowel. */
export function nearVoicing(samples: Float32Array, spans: readonly Span[]): readonly Span[] {
  const band = lowBand(samples);
  const voiced: Span[] = [];
  for (const { start, end } of spans) {
    const last = Math.min(end * RATE - FRAME, band.length - FRAME - PERIODS.longest);
    for (let at = Math.max(0, Math.round(start * RATE)), run = 0; at <= last; at += FRAME) {
      run = isPeriodic(band, at) ? run + 1 : 0;
      if (run >= 2) {
        voiced.push({
          start: (at - FRAME) / RATE - REACH_SECONDS,
          end: (at + FRAME) / RATE + REACH_SECONDS,
        });
      }
    }
  }
  return Intervals.of(spans).intersection(Intervals.of(voiced, REACH_SECONDS)).spans;
}
