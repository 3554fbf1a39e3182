import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { decodeAudio, encodeWav, loadAudio, readAudio } from '@whospoke/dsp';
import { audioFile } from '@whospoke/dsp/node';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { concat, demoBytes, id3, outcome, piped, same, tone, voice, wavWith } from './helpers.js';
import { mutationsOf } from './mutate.js';

const [RATE_FIELD, DATA_SIZE_FIELD] = [24, 40];
const opus = demoBytes('clips/awb.opus');
const wav = encodeWav(await voice('awb'));
const speech = await loadAudio(wav);
const text = (string) => new TextEncoder().encode(string);

describe('sources', () => {
  it('round-trips 16-bit samples exactly, and clips the rest', async () => {
    const samples = await loadAudio(encodeWav(Float32Array.of(0, 0.5, -1, 3 / 32768, 2, -2)));
    expect([...samples]).toEqual([0, 0.5, -1, 3 / 32768, 32767 / 32768, -1]);
  });

  it('gives the same samples from a Blob, a web stream, raw PCM and an array', async () => {
    const blob = new Blob([wav]);
    for (const source of [
      blob,
      blob.stream(),
      { pcm: piped(wav.subarray(44), [333]), sampleRate: 16_000 },
      { pcm: piped(new Uint8Array(speech.buffer), [333]), sampleRate: 16_000, encoding: 'f32le' },
      { samples: speech, sampleRate: 16_000 },
      { samples: new Int16Array(wav.buffer, 44), sampleRate: 16_000 },
    ]) {
      expect(same(await loadAudio(source), speech)).toBe(true);
    }
  });

  it('reads a large file more than once, in bounded chunks, with progress', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'whospoke-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const long = concat(...Array(8).fill(speech));
    writeFileSync(join(folder, 'long.wav'), encodeWav(long));
    const source = audioFile(join(folder, 'long.wav'));
    const progress = [];
    for await (const chunk of readAudio(source, { onProgress: (share) => progress.push(share) })) {
      expect(chunk.length).toBeLessThanOrEqual(65_536);
    }
    expect(progress.length).toBeGreaterThan(5);
    expect(progress).toEqual(progress.toSorted((a, b) => a - b));
    expect(progress.at(-1)).toBe(1);
    expect(same(await loadAudio(source), long)).toBe(true);
    expect(await outcome(loadAudio(audioFile(folder)))).toBe('file-unreadable');
    expect(await outcome(loadAudio(audioFile(join(folder, 'none.wav'))))).toBe('file-not-found');
  });

  it('does not depend on how a pipe cuts the bytes, nor on a reused buffer', async () => {
    const expected = await loadAudio(opus);
    async function* reusing(sizes) {
      const buffer = new Uint8Array(5000);
      for await (const chunk of piped(opus, sizes)) {
        buffer.set(chunk);
        yield buffer.subarray(0, chunk.length);
      }
    }
    const sizes = fc.array(fc.integer({ min: 1, max: 5000 }), { minLength: 1 });
    const property = fc.asyncProperty(sizes, async (cuts) =>
      same(await loadAudio(reusing(cuts)), expected),
    );
    await fc.assert(property, { seed: 1, numRuns: 10 });
  });

  it('silences NaN and infinities, and leaves the caller’s array alone', async () => {
    const samples = Float32Array.of(0.5, NaN, Infinity, -1e30);
    expect([...(await loadAudio({ samples, sampleRate: 16_000 }))]).toEqual([0.5, 0, 0, 0]);
    const pcm = piped(new Uint8Array(samples.buffer));
    expect([...(await loadAudio({ pcm, sampleRate: 16_000, encoding: 'f32le' }))]).toEqual([
      0.5, 0, 0, 0,
    ]);
    expect(samples[1]).toBeNaN();
  });

  it('passes on the failure of a stream unchanged, even where damage is allowed', async () => {
    const failure = new RangeError('connection lost');
    async function* failing() {
      yield wav.subarray(0, 5000);
      throw failure;
    }
    await expect(loadAudio(failing(), { allowDamaged: true })).rejects.toBe(failure);
  });

  it('aborts while a pipe is stalled', async () => {
    const controller = new AbortController();
    async function* stalled() {
      yield wav.subarray(0, 5000);
      setTimeout(() => controller.abort());
      await new Promise(() => {});
    }
    await expect(loadAudio(stalled(), controller)).rejects.toMatchObject({ name: 'AbortError' });
  });

  it('closes a stream that is not read to its end', async () => {
    const stream = piped(wav);
    await loadAudio(stream, { end: 1 });
    expect((await stream.next()).done).toBe(true);
  });
});

describe('WAV as it is really written', () => {
  it.each([0, 0x7fffffff, 0x80000000, 0x7ffff000, 0xffffffff])(
    'reads to the end when the size is the placeholder %i',
    async (size) => {
      const bytes = wavWith(speech, { [DATA_SIZE_FIELD]: size });
      expect(same(await loadAudio(bytes), speech)).toBe(true);
      expect(same(await loadAudio(piped(bytes)), speech)).toBe(true);
    },
  );

  it('forgives a size that counts the header too', async () => {
    const bytes = wavWith(speech, { [DATA_SIZE_FIELD]: wav.length });
    expect(same(await loadAudio(bytes), speech)).toBe(true);
  });

  it('ignores tags and chunks around the samples', async () => {
    const chunk = concat(text('LIST\0\x20\0\0'), new Uint8Array(0x2000).fill(65));
    expect(same(await loadAudio(concat(id3(5000), wav, chunk)), speech)).toBe(true);
  });

  it.each([
    ['cut off', wav.subarray(0, 44 + 32_000), 16_000],
    ['longer than its header says', wavWith(speech, { [DATA_SIZE_FIELD]: 32_000 }), speech.length],
  ])('is an error when %s, unless damage is allowed', async (_, bytes, readable) => {
    expect(await outcome(loadAudio(bytes))).toBe('damaged-audio');
    const samples = await loadAudio(bytes, { allowDamaged: true });
    expect(same(samples, speech.subarray(0, readable))).toBe(true);
  });

  it('is an error when nothing is readable, even where damage is allowed', async () => {
    expect(await outcome(loadAudio(wav.subarray(0, 44), { allowDamaged: true }))).toBe(
      'damaged-audio',
    );
  });

  it('may hold no samples', async () => {
    expect(await loadAudio(encodeWav(new Float32Array()))).toHaveLength(0);
  });
});

describe('SPHERE', () => {
  const sphere = (coding) => {
    const fields = `sample_count -i 2\nsample_rate -i 8000\nsample_byte_format -s2 10\n${coding}`;
    const header = `NIST_1A\n   1024\n${fields}\nend_head\n`.padEnd(1024);
    return concat(text(header), Uint8Array.of(0x40, 0, 0x80, 0));
  };

  it('reads big-endian samples, and notices a cut', async () => {
    expect((await decodeAudio(sphere(''))).samples).toEqual([Float32Array.of(0.5, -1)]);
    expect(await outcome(decodeAudio(sphere('').subarray(0, -2)))).toBe('damaged-audio');
  });

  it('refuses shorten compression by name', async () => {
    const bytes = sphere('sample_coding -s26 pcm,embedded-shorten-v2.00');
    await expect(decodeAudio(bytes)).rejects.toThrow(/Shorten.*ffmpeg/);
  });
});

describe('options and limits', () => {
  it.each([
    ['WAV', () => wav],
    ['piped WAV', () => piped(wav)],
    ['Opus', () => opus],
    ['samples', () => ({ samples: speech, sampleRate: 16_000 })],
  ])('cuts an exact excerpt of %s', async (_, source) => {
    const { samples, sampleRate } = await decodeAudio(source());
    const excerpt = await decodeAudio(source(), { start: 2.25, end: 4.5 });
    expect(same(excerpt.samples[0], samples[0].subarray(2.25 * sampleRate, 4.5 * sampleRate))).toBe(
      true,
    );
  });

  it('holds what is read, not the file, to maxSeconds', async () => {
    for (const bytes of [wav, opus]) {
      expect(await outcome(loadAudio(piped(bytes), { maxSeconds: 5 }))).toBe('limit-exceeded');
      expect(await outcome(loadAudio(bytes, { maxSeconds: 5, start: 1 }))).toBe('read');
    }
  });

  it('gives up on a file that is damaged everywhere', async () => {
    const bytes = concat(opus.subarray(0, -100), text('OggS\0'.repeat(200_000)));
    expect(await outcome(loadAudio(bytes, { allowDamaged: true }))).toBe('limit-exceeded');
  });

  it('refuses a long file from its header, before any samples', async () => {
    expect(await outcome(readAudio(wav, { maxSeconds: 5 }).next())).toBe('limit-exceeded');
  });

  it.each([
    ['an empty file', new Uint8Array(), {}, 'not-audio'],
    ['text', text('not audio'), {}, 'not-audio'],
    ['samples with no header', wav.subarray(44), {}, 'not-audio'],
    ['a rate of 1 Hz', wavWith(speech, { [RATE_FIELD]: 1 }), {}, 'limit-exceeded'],
    ['a rate of 4 GHz', wavWith(speech, { [RATE_FIELD]: 4e9 }), {}, 'limit-exceeded'],
    ['a path', 'voice.wav', {}, 'invalid-argument'],
    ['samples with no rate', tone(440, 16_000), {}, 'invalid-argument'],
    ['doubles', { samples: new Float64Array(9), sampleRate: 8000 }, {}, 'invalid-argument'],
    ['plain numbers', { samples: [0, 1], sampleRate: 8000 }, {}, 'invalid-argument'],
    [
      'an unknown encoding',
      { pcm: piped(wav), sampleRate: 8000, encoding: 'u8' },
      {},
      'invalid-argument',
    ],
    ['channel 0', wav, { channel: 0 }, 'invalid-argument'],
    ['a channel that is not there', wav, { channel: 2 }, 'invalid-argument'],
    ['an end before the start', wav, { start: 2, end: 1 }, 'invalid-argument'],
  ])('refuses %s', async (_, source, options, code) => {
    expect(await outcome(loadAudio(source, options))).toBe(code);
  });

  it.each([
    ['WAV', encodeWav(speech.subarray(0, 2000))],
    ['Opus', opus],
  ])('gives only samples or a typed error for mutated %s', async (_, bytes) => {
    const property = fc.asyncProperty(
      mutationsOf(bytes),
      fc.boolean(),
      async (mutant, allowDamaged) => {
        const reading = loadAudio(mutant, { allowDamaged });
        return (await outcome(reading)) !== 'read' || (await reading).every(Number.isFinite);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });
});

it('refuses a start that lies past the end', async () => {
  const second = new Float32Array(16_000);
  for (const source of [encodeWav(second), { samples: second, sampleRate: 16_000 }]) {
    await expect(loadAudio(source, { start: 75 })).rejects.toMatchObject({
      code: 'invalid-argument',
      message: expect.stringContaining('ends before 75 s'),
    });
  }
});
