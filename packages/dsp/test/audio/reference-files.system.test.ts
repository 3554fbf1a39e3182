import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { decodeAudio } from '@whospoke/dsp';
import { audioFile } from '@whospoke/dsp/node';
import { hideFfmpeg } from './ffmpeg.js';
import { rms } from './helpers.js';

const folder = new URL('../../../../../shared/formats/', import.meta.url);
const rows = readFileSync(new URL('expected.tsv', folder), 'utf8')
  .trim()
  .split('\n')
  .slice(1)
  .map((line) => line.split('\t'));
const decode = (path) => decodeAudio(audioFile(new URL(path, folder)));
const isRare = ([, , codec]) => codec === 'gsm_ms';

describe('public test files', () => {
  it.each(rows)(
    '%s decodes to its values',
    async (path, _, codec, rate, channels, frames, level) => {
      const { samples, sampleRate } = await decode(path);
      const isLossy = /mp3|aac|vorbis|opus|adpcm|gsm/.test(codec);
      expect([sampleRate, samples.length]).toEqual([Number(rate), Number(channels)]);
      expect(Math.abs(samples[0].length - frames)).toBeLessThanOrEqual(isLossy ? 1152 : 0);
      expect(Math.abs(rms(samples[0]) - level)).toBeLessThanOrEqual(
        isLossy ? 0.01 * level + 1e-5 : 1e-6 * level,
      );
    },
  );

  it.each(rows.filter(isRare))('%s is refused by name without ffmpeg', async (path) => {
    hideFfmpeg();
    await expect(decode(path)).rejects.toThrow(/GSM 6\.10.*ffmpeg -i/);
  });
});

it('reads the chunks that Chromium has recorded so far', async () => {
  const { samples, sampleRate } = await decode('devices/chromium-unfinished.webm');
  expect(samples[0].length / sampleRate).toBeCloseTo(4.08, 2);
});
