import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { WORKING_RATE, encodeWav, joinSamples } from '@whospoke/dsp';
import { findAudioFiles } from '@whospoke/pipeline/corpus';
import { looped } from '../api/workload.js';
import { loadClips } from '../timelines/talk.js';

export interface BenchOptions {
  /** The command of another system. */
  readonly peer?: string;
  readonly peerName?: string;
  readonly python?: string;
  /** How many people a large store has. */
  readonly crowd: number;
}

interface Setting extends BenchOptions {
  readonly enrollFolder: string;
  readonly testFolder: string;
  /** A folder that is removed at the end. */
  readonly scratch: string;
}

export interface Material extends Setting {
  /** Each person's enrolment audio, end to end. */
  readonly voices: readonly Float32Array[];
  readonly testFiles: readonly string[];
  /** One person after another, for this long. */
  speech(seconds: number): Float32Array;
  /** Writes a WAV file under the scratch folder, and returns its path. */
  save(name: string, samples: Float32Array): string;
}

/** Seconds of audio in a small input and in a large one. */
export const LENGTHS = [30, 300];

export async function prepareMaterial(setting: Setting): Promise<Material> {
  const voices = [...(await loadClips(setting.enrollFolder)).values()].map(joinSamples);
  const everyone = joinSamples(voices);
  return {
    ...setting,
    voices,
    testFiles: await findAudioFiles([setting.testFolder]),
    speech: (seconds) => looped(everyone, seconds),
    save(name, samples): string {
      const path = join(setting.scratch, `${name}.wav`);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, encodeWav(samples));
      return path;
    },
  };
}

export const secondsOf = (samples: Float32Array): number => samples.length / WORKING_RATE;
