import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Resampler, WORKING_RATE, decodeAudio, loadAudio } from '@whospoke/dsp';
import { run } from '../command.js';
import { LENGTHS, type Material } from './material.js';
import { warmMs } from './stopwatch.js';
import type { Cell, Table } from './table.js';

/** A name, an extension and ffmpeg's options. */
const FORMATS = [
  ['WAV, 16 kHz', 'wav', ''],
  ['WAV, 44.1 kHz stereo', 'wav', '-ar 44100 -ac 2'],
  ['WAV, µ-law, 8 kHz', 'wav', '-ar 8000 -c:a pcm_mulaw'],
  ['WAV, IMA ADPCM, 8 kHz', 'wav', '-ar 8000 -c:a adpcm_ima_wav'],
  ['AIFF, 16 kHz', 'aiff', ''],
  ['CAF, 16 kHz', 'caf', ''],
  ['FLAC, 16 kHz', 'flac', ''],
  ['MP3, 44.1 kHz', 'mp3', '-ar 44100'],
  ['AAC in MP4, 44.1 kHz', 'm4a', '-ar 44100'],
  ['Vorbis in Ogg, 44.1 kHz', 'ogg', '-ar 44100 -c:a libvorbis'],
  ['Opus in Ogg', 'opus', '-compression_level 3'],
  ['Opus in WebM', 'webm', '-compression_level 3'],
];
const RATES = [8000, 44_100, 48_000];

/** From bytes in memory to mono at the working rate, and resampling alone. */
export async function measureDecoding({ speech, save, scratch }: Material): Promise<Table[]> {
  const sources = LENGTHS.map((seconds) => save(`speech-${seconds}`, speech(seconds)));
  const encode = (source: string, extension: string, options: string): Uint8Array => {
    const path = join(scratch, `encoded.${extension}`);
    run(['ffmpeg', '-y', '-i', source, ...options.split(' ').filter(Boolean), path]);
    return readFileSync(path);
  };

  const rows: Cell[][] = [];
  for (const [name, extension, options] of FORMATS) {
    const row: Cell[] = [name];
    for (const source of sources) {
      const bytes = encode(source, extension, options);
      row.push(await warmMs(() => loadAudio(bytes)));
    }
    rows.push(row);
  }
  for (const rate of RATES) {
    const row: Cell[] = [`Resampling alone, from ${rate / 1000} kHz`];
    for (const source of sources) {
      const { samples } = await decodeAudio(encode(source, 'wav', `-ar ${rate}`));
      row.push(await warmMs(() => new Resampler(rate, WORKING_RATE).push(samples[0])));
    }
    rows.push(row);
  }
  const header = ['To mono at 16 kHz, CPU ms', ...LENGTHS.map((seconds) => `${seconds} s`)];
  return [{ title: 'Decoding', header, rows }];
}
