import { fileURLToPath } from 'node:url';
import { HC_GMM_FEATURES, WORKING_RATE, mfcc } from '@whospoke/dsp';
import FFT from 'fft.js';
import Meyda from 'meyda';
import { run } from '../command.js';
import { LENGTHS, type Material } from './material.js';
import { warmMs } from './stopwatch.js';
import type { Table } from './table.js';

const LIBROSA = fileURLToPath(new URL('./librosa_mfcc.py', import.meta.url));
/** Meyda takes only frames whose length is a power of two. */
const FRAME = 512;
const SETTINGS = { ...HC_GMM_FEATURES, frameMs: (1000 * FRAME) / WORKING_RATE, hopMs: 10 };
const HOP = (SETTINGS.hopMs * WORKING_RATE) / 1000;

type Timer = (samples: Float32Array) => Promise<number> | number;

function frameByFrame(visit: (frame: Float32Array) => unknown): Timer {
  return (samples) =>
    warmMs(() => {
      for (let at = 0; at + FRAME <= samples.length; at += HOP) {
        visit(samples.subarray(at, at + FRAME));
      }
    });
}

function meyda(): Timer {
  Object.assign(Meyda, {
    bufferSize: FRAME,
    sampleRate: WORKING_RATE,
    melBands: SETTINGS.bands,
    numberOfMFCCCoefficients: SETTINGS.coefficients,
  });
  return frameByFrame((frame) => Meyda.extract('mfcc', frame));
}

/** On the kind of array that fft.js has already been compiled for. */
function fftAlone(transform: 'realTransform' | 'transform', size: number): Timer {
  const fft = new FFT(size);
  const [input, output] = [new Float64Array(FRAME), new Float64Array(2 * size)];
  return frameByFrame((frame) => {
    input.set(frame);
    fft[transform](output, input);
  });
}

function librosa(python: string, save: Material['save']): Timer {
  const { bands, coefficients } = SETTINGS;
  const settings = { n_fft: FRAME, hop_length: HOP, n_mels: bands, n_mfcc: coefficients };
  const command = ['env', 'OPENBLAS_NUM_THREADS=1', python, LIBROSA];
  return (samples) =>
    Number(run([...command, save('librosa', samples), JSON.stringify(settings)]).stdout);
}

export async function measureMfcc({ speech, save, python }: Material): Promise<Table[]> {
  const timers: Record<string, Timer> = {
    whospoke: (samples) => warmMs(() => mfcc(samples, SETTINGS)),
    'fft.js alone, real transform': fftAlone('realTransform', FRAME),
    'fft.js alone, half-size complex': fftAlone('transform', FRAME / 2),
    Meyda: meyda(),
    ...(python && { librosa: librosa(python, save) }),
  };
  const rows: [name: string, small: number, large: number][] = [];
  for (const [name, time] of Object.entries(timers)) {
    rows.push([name, await time(speech(LENGTHS[0])), await time(speech(LENGTHS[1]))]);
  }
  const [[, , ours]] = rows;
  return [
    {
      title: 'MFCC',
      header: ['CPU ms', ...LENGTHS.map((seconds) => `${seconds} s`), 'whospoke against it'],
      rows: rows.map((row) => [...row, ours / row[2]]),
    },
  ];
}
