// Whether two pieces of audio are one sound, whatever a codec or a resampler did to either.
import { WORKING_RATE } from '@whospoke/dsp';
import { dot, normalize } from '@whospoke/models';
import { unpackInPieces, unpackSpeech, type Speech } from '../store/speech.js';

/** Samples per value of an envelope. */
const HOP = WORKING_RATE / 100;
/** Copies are compared at this many places, of which one may differ: pauses are cut there too. */
const PROBES = 4;
/** In hops. The envelope finds where a probe lies in the other copy, and the waveform decides. */
const PROBE_LENGTH = 60;
const WAVEFORM_LENGTH = 20;
const LEAST_ENVELOPE_CORRELATION = 0.85;
/** Lossy codecs keep more than this of a waveform, and saying the same words again far less. */
const LEAST_WAVEFORM_CORRELATION = 0.7;
/** A codec moves the edges of pauses, so that copies differ this much in length. */
const LENGTH_SLACK = { share: 0.15, hops: 40 };
/** Only the nearest in length are tried, which keeps thousands of recordings linear. */
const MOST_TRIED = 64;

/** The root mean square of each 10 ms, less its mean, smoothed over its neighbours. */
export function envelopeOf(pieces: Iterable<Float32Array>): Float32Array {
  const powers = [0];
  let sum = 0;
  let squares = 0;
  let count = 0;
  for (const samples of pieces) {
    for (let i = 0; i < samples.length; i++) {
      sum += samples[i];
      squares += samples[i] * samples[i];
      if (++count < HOP) continue;
      powers.push(Math.max(0, squares - (sum * sum) / HOP));
      sum = squares = count = 0;
    }
  }
  powers.push(0);
  return new Float32Array(powers.length - 2).map((_, i) =>
    Math.sqrt(powers[i] + 2 * powers[i + 1] + powers[i + 2]),
  );
}

/** Pearson's correlation of `probe` with `signal`, at the offset where its magnitude is greatest. */
export function bestCorrelation(
  probe: Float32Array,
  signal: Float32Array,
): { correlation: number; offset: number } {
  const { length } = probe;
  const mean = probe.reduce((total, value) => total + value, 0) / length;
  const unit = normalize(probe.map((value) => value - mean));
  const best = { correlation: 0, offset: 0 };
  for (let i = 0, sum = 0, squares = 0; i < signal.length; i++) {
    const leaving = i < length ? 0 : signal[i - length];
    sum += signal[i] - leaving;
    squares += signal[i] * signal[i] - leaving * leaving;
    const offset = i + 1 - length;
    const variation = squares - (sum * sum) / length;
    if (offset < 0 || variation < 1e-9) continue;
    const correlation = dot(unit, signal.subarray(offset, i + 1)) / Math.sqrt(variation);
    if (Math.abs(correlation) > Math.abs(best.correlation)) {
      Object.assign(best, { correlation, offset });
    }
  }
  return best;
}

const envelopes = new WeakMap<Speech, Float32Array>();

const hopsOf = ({ pcm }: Speech): number => Math.floor(pcm.length / 2 / HOP);

function samplesAt({ pcm }: Speech, firstHop: number, hops: number): Float32Array {
  const [from, to] = [firstHop, firstHop + hops].map((hop) => 2 * HOP * Math.max(0, hop));
  return unpackSpeech({ pcm: pcm.subarray(from, to), exponent: 0 });
}

function cachedEnvelope(speech: Speech): Float32Array {
  if (!envelopes.has(speech)) envelopes.set(speech, envelopeOf(unpackInPieces(speech)));
  return envelopes.get(speech)!;
}

/** The one among `others` that is the same audio as `speech`, if any is. */
export function findCopy<Other extends Speech>(
  speech: Speech,
  others: readonly Other[],
): Other | undefined {
  const gap = (other: Speech): number => Math.abs(hopsOf(other) - hopsOf(speech));
  return (
    others.find(({ id }) => id === speech.id) ??
    others
      .filter((other) => gap(other) <= LENGTH_SLACK.share * hopsOf(speech) + LENGTH_SLACK.hops)
      .sort((a, b) => gap(a) - gap(b))
      .slice(0, MOST_TRIED)
      .find((other) => isCopy(speech, other, gap(other) + LENGTH_SLACK.hops))
  );
}

/** `reach` is how many hops a moment may have moved. */
function isCopy(speech: Speech, other: Speech, reach: number): boolean {
  const [own, others] = [cachedEnvelope(speech), cachedEnvelope(other)];
  const stride = Math.floor((own.length - PROBE_LENGTH) / PROBES);
  if (stride < 1) return false;
  const lead = (PROBE_LENGTH - WAVEFORM_LENGTH) / 2;

  const matchesNear = (first: number): boolean => {
    const centers = own.subarray(first + PROBE_LENGTH / 2).subarray(0, stride);
    const at = first + centers.indexOf(centers.reduce((a, b) => Math.max(a, b)));
    const from = Math.max(0, at - reach);
    const { correlation, offset } = bestCorrelation(
      own.subarray(at, at + PROBE_LENGTH),
      others.subarray(from, at + PROBE_LENGTH + reach),
    );
    if (correlation < LEAST_ENVELOPE_CORRELATION) return false;
    const waveforms = bestCorrelation(
      samplesAt(speech, at + lead, WAVEFORM_LENGTH),
      samplesAt(other, from + offset + lead - 1, WAVEFORM_LENGTH + 2),
    );
    return Math.abs(waveforms.correlation) >= LEAST_WAVEFORM_CORRELATION;
  };

  for (let probe = 0, misses = 0; probe < PROBES; probe++) {
    if (!matchesNear(probe * stride) && ++misses > 1) return false;
  }
  return true;
}
