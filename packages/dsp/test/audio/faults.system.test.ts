import { describe, expect, it } from 'vitest';
import { decodeAudio, loadAudio, readAudio } from '@whospoke/dsp';
import { encode, RECIPES } from './ffmpeg.js';
import { agreement, concat, id3, outcome, piped, same } from './helpers.js';

const SPEECH_SAMPLES = 88_160;
const text = (string) => new TextEncoder().encode(string);

describe('damage in the middle', () => {
  describe.each([
    ['FLAC', RECIPES.FLAC],
    ['piped FLAC', '-f flac -'],
    ['MP3', RECIPES.MP3],
    ['ADTS', RECIPES.ADTS],
    ['Ogg Opus', '-c:a libopus -page_duration 200000 -f ogg'],
    ['Ogg Vorbis', '-c:a libvorbis -page_duration 200000 -f ogg'],
    ['WebM', '-c:a libopus -cluster_time_limit 500 -live 1 -f webm -'],
  ])('of %s', (_, recipe) => {
    it.each([0, 7])('is an error, or silence on the same clock if allowed (%i)', async (filler) => {
      const bytes = encode(recipe);
      const whole = await loadAudio(bytes);
      bytes.fill(filler, 0.4 * bytes.length, 0.55 * bytes.length);
      expect(await outcome(loadAudio(bytes))).toBe('damaged-audio');
      const rest = await loadAudio(bytes, { allowDamaged: true });
      expect(Math.abs(rest.length - whole.length)).toBeLessThan(0.25 * 16_000);
      expect(same(rest.subarray(0, 16_000), whole.subarray(0, 16_000))).toBe(true);
    });
  });

  it('of an M4A file is an error', async () => {
    const bytes = encode(RECIPES['M4A with its index last']);
    bytes.fill(7, 0.4 * bytes.length, 0.5 * bytes.length);
    expect(await outcome(loadAudio(bytes))).toBe('damaged-audio');
  });
});

it.each(['FLAC', 'MP3', 'Ogg Opus', 'WebM', 'M4A with its index last', '44.1 kHz float WAV'])(
  '%s whose second half was never downloaded is an error',
  async (name) => {
    const bytes = encode(RECIPES[name]);
    const reading = loadAudio(bytes.fill(0, bytes.length / 2));
    // Zeros are valid samples.
    expect(await outcome(reading)).toBe(name.endsWith('WAV') ? 'read' : 'damaged-audio');
  },
);

it.each(['FLAC', 'MP3', 'ADTS', 'Ogg Opus', 'WebM', 'M4A with its index last', 'AIFF'])(
  'a tag or litter after %s changes nothing',
  async (name) => {
    const bytes = encode(RECIPES[name]);
    const whole = await loadAudio(bytes);
    for (const tag of [
      text('TAG'.padEnd(128)),
      id3(9000),
      new Uint8Array(500),
      text('--boundary--\r\n'),
    ]) {
      expect(same(await loadAudio(concat(bytes, tag)), whole)).toBe(true);
    }
  },
);

it.each([
  ['Ogg Opus', 'Ogg Opus'],
  ['Ogg Opus', 'Ogg Vorbis'],
  ['MP3', 'variable-rate stereo MP3'],
  ['FLAC', 'piped 24-bit stereo FLAC'],
  ['WebM without a duration', 'WebM'],
])('%s joined to %s is read to the end', async (...names) => {
  const files = names.map((name) => encode(RECIPES[name]));
  const parts = await Promise.all(files.map((file) => loadAudio(file)));
  const joined = await loadAudio(concat(...files));
  expect(Math.abs(joined.length - parts[0].length - parts[1].length)).toBeLessThanOrEqual(1);
  expect(agreement(joined.subarray(0, 80_000), parts[0])).toBeGreaterThan(100);
});

it('AAC in CAF, with its packet table first, reads as the same frames do in ADTS', async () => {
  const adts = encode(RECIPES.ADTS);
  const packets = [];
  for (let at = 0; at < adts.length;) {
    const length = (Buffer.from(adts.buffer).readUIntBE(at + 3, 3) >> 5) & 0x1fff;
    packets.push(adts.subarray(at + 7, (at += length)));
  }
  const words = (...values) =>
    new Uint8Array(Buffer.from(Uint32Array.from(values).buffer).swap32());
  const chunk = (id, ...parts) => concat(text(id), words(0, concat(...parts).length), ...parts);
  const sizes = packets.map(({ length }) => Uint8Array.of(128 | (length >> 7), length & 127));
  const rate = new Uint8Array(Float64Array.of(44_100).buffer).reverse();
  const caf = concat(
    text('caff\0\x01\0\0'),
    chunk('desc', rate, text('aac '), words(0, 0, 1024, 1, 0)),
    chunk('pakt', words(0, packets.length, 0, 0, 0, 0), ...sizes),
    chunk('data', words(0), ...packets),
  );
  expect(agreement(await loadAudio(piped(caf)), await loadAudio(adts))).toBeGreaterThan(25);
});

it('an MP3 capture that starts inside a frame is read', async () => {
  const samples = await loadAudio(encode('-b:a 64k -f mp3 -').subarray(1001));
  expect(samples.length).toBeGreaterThan(0.95 * SPEECH_SAMPLES);
});

it.each(['-c:v libvpx -c:a libopus -f webm', '-c:v mpeg4 -c:a aac -f mp4'])(
  'sound that starts after the picture keeps its time (%s)',
  async (recipe) => {
    const late = encode(`-f lavfi -i testsrc=size=64x48:duration=1 ${recipe}`, ['-itsoffset', '2']);
    expect((await loadAudio(late)).length / 16_000).toBeCloseTo(2 + SPEECH_SAMPLES / 16_000, 0);
  },
);

it.each(['-c:v libvpx -f webm', '-c:v mpeg4 -f mp4', '-c:v libtheora -f ogg'])(
  'a silent film has no audio track (%s)',
  async (recipe) => {
    const film = encode(`-f lavfi -i testsrc=size=64x48:duration=1 -an ${recipe}`);
    await expect(loadAudio(film)).rejects.toThrow('no audio track');
  },
);

it.each([
  '-compression_level 0',
  '-compression_level 12',
  '-ch_mode left_side',
  '-ch_mode right_side',
  '-ch_mode mid_side',
  '-frame_size 65535',
  '-lpc_type none',
])('FLAC is lossless with %s', async (options) => {
  const stereo = '-t 2 -af aeval=val(0)|val(0)/2+sin(t*999)/8,aresample=37801:osf=s32';
  const flac = await decodeAudio(encode(`${stereo} ${options} -f flac`));
  const wav = await decodeAudio(encode(`${stereo} -c:a pcm_s24le -f wav`));
  expect(flac.sampleRate).toBe(37_801);
  expect(flac.samples.map((channel, i) => same(channel, wav.samples[i]))).toEqual([true, true]);
});

it.each([
  ['WAV', RECIPES['piped WAV']],
  ['FLAC', '-f flac -'],
  ['MP3', '-f mp3 -'],
  ['ADTS', RECIPES.ADTS],
  ['Ogg', '-c:a libopus -page_duration 100000 -f ogg -'],
  ['WebM inside one long cluster', '-c:a libopus -cluster_time_limit 30000 -live 1 -f webm -'],
  ['fragmented MP4', RECIPES['fragmented MP4']],
])('live %s yields what has arrived without waiting for more', async (_, recipe) => {
  const bytes = encode(recipe);
  async function* stalled() {
    yield bytes.subarray(0, bytes.length / 2);
    await new Promise(() => {});
  }
  let samples = 0;
  for await (const chunk of readAudio(stalled())) {
    if ((samples += chunk.length) > 0.35 * SPEECH_SAMPLES) break;
  }
  expect(samples).toBeLessThan(0.6 * SPEECH_SAMPLES);
});
