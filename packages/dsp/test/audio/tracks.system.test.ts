import { decodeAudio, loadAudio, readChannels } from '@whospoke/dsp';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { clipPath, encode, hideFfmpeg, PICTURE, RECIPES, reference, saved } from './ffmpeg.js';
import { agreement, concat, outcome, piped, same } from './helpers.js';
import { mutationsOf } from './mutate.js';

const MUTATIONS = Number(process.env.WHOSPOKE_TEST_MUTATIONS ?? 12);
const RATE = 16_000;
const SPEECH_SECONDS = 5.51;
const TWO = `-i ${clipPath('slt')} -map 0 -map 1`;

/** The unbroken stretches that `readChannels` gives. */
async function stretches(source, options?) {
  const found = [];
  for await (const { offset, channels } of readChannels(source, options)) {
    if (found.at(-1)?.next !== offset) found.push({ start: offset / RATE, chunks: [] });
    found.at(-1).chunks.push(channels);
    found.at(-1).next = offset + channels[0].length;
  }
  return found.map(({ start, next, chunks }) => ({
    start,
    end: next / RATE,
    channels: chunks[0].map((_, i) => concat(...chunks.map((chunk) => chunk[i]))),
  }));
}

/** Of a stretch in seconds, clear of the codecs' edges. */
const match = (samples, expected, from = 0.1, to = 4) =>
  agreement(samples.subarray(from * RATE, to * RATE), expected.subarray(from * RATE));

describe('several tracks', () => {
  it.each([
    '-c:a aac -f mp4',
    '-c:a aac -movflags empty_moov -frag_duration 500000 -f mp4 -',
    '-c:a alac -ar:a:0 16000 -ar:a:1 32000 -f mov',
    '-c:a flac -ar:a:0 16000 -ar:a:1 48000 -f matroska',
    '-c:a libvorbis -f ogg',
    '-c:a:0 aac -c:a:1 aac -f mpegts',
  ])('are read side by side (%s)', async (recipe) => {
    const bytes = encode(`${TWO} -ac:a:0 2 ${recipe}`);
    const expected = [{ channel: 0 }, { channel: 1 }, { track: 1 }].map((which) =>
      reference(bytes, which),
    );
    hideFfmpeg();
    for (const source of [bytes, piped(bytes)]) {
      const [{ start, channels }, ...others] = await stretches(source);
      expect([start, channels.length, others.length]).toEqual([0, 3, 0]);
      channels.forEach((one, i) => expect(match(one, expected[i])).toBeGreaterThan(25));
    }
    expect(match(await loadAudio(bytes, { channel: 3 }), expected[2])).toBeGreaterThan(25);
  });

  it.each(['-c:a aac -movflags faststart -f mp4', '-c:a flac -f matroska', '-c:a mp2 -f mpegts'])(
    'give only finite samples or a typed error when mutated (%s)',
    async (recipe) => {
      const bytes = encode(`${TWO} -t 2 -ar 16000 ${recipe}`);
      hideFfmpeg();
      const inputs = [mutationsOf(bytes), fc.boolean(), fc.boolean()];
      const property = fc.asyncProperty(...inputs, async (mutant, allowDamaged, isPiped) => {
        const options = { allowDamaged, onSkippedTrack() {} };
        const reading = stretches(isPiped ? piped(mutant) : mutant, options);
        if ((await outcome(reading)) !== 'read') return true;
        return (await reading).every(({ channels }) =>
          channels.every((one) => one.every(Number.isFinite)),
        );
      });
      await fc.assert(property, { seed: 1, numRuns: MUTATIONS, endOnFailure: true });
    },
  );

  it.each(['matroska', 'mov'])(
    'keep their own starts, and are all heard in mono (%s)',
    async (format) => {
      const bytes = encode(
        `-itsoffset 100 ${TWO} -dts_delta_threshold 999 -ar 16000 -c:a pcm_s16le -f ${format}`,
      );
      const [first, second] = await stretches(bytes);
      expect([first.start, Math.round(second.start)]).toEqual([0, 100]);
      expect(first.channels[1].some(Boolean) || second.channels[0].some(Boolean)).toBe(false);
      expect(match(second.channels[1], reference(bytes, { track: 1 }))).toBeGreaterThan(60);
      const mono = (await loadAudio(bytes)).subarray(Math.round(second.start * RATE));
      expect(match(mono, second.channels[1], 0.5)).toBeGreaterThan(30);
    },
  );

  it('go on when one of them ends early', async () => {
    const long = `-f lavfi -i sine=r=8000:d=70 -map 0 -map 1 -ar 8000 -c:a pcm_s16le -f matroska`;
    const bytes = encode(long);
    async function* stalled() {
      yield bytes.subarray(0, -2000);
      await new Promise(() => {});
    }
    for await (const { offset } of readChannels(stalled())) if (offset > 35 * RATE) break;
    expect((await stretches(bytes)).map(({ end }) => end)).toEqual([70]);
  });

  describe.each(['mp4', 'matroska'])('in %s', (format) => {
    it.each([
      ['one that is not the default', '-disposition:a:0 0 -disposition:a:1 default', 1],
      ['a dubbed one', '-metadata:s:a:0 language=eng -metadata:s:a:1 language=fra', 0],
      ['an unreadable one', '-c:a:0 ac3', 1],
    ])('leave out %s, and say so', async (_, options, track) => {
      const bytes = encode(`${TWO} -c:a alac ${options} -f ${format}`);
      const expected = reference(bytes, { track });
      hideFfmpeg();
      const skipped = [];
      const onSkippedTrack = (number) => skipped.push(number);
      const [{ channels }] = await stretches(piped(bytes), { onSkippedTrack });
      expect([channels.length, skipped]).toEqual([1, [2 - track]]);
      expect(match(channels[0], expected)).toBeGreaterThan(60);
    });
  });

  it('leave out one that Matroska marks as disabled', async () => {
    const bytes = Buffer.from(encode(`${TWO} -c:a flac -write_crc32 0 -f matroska`));
    const expected = reference(bytes, { track: 1 });
    // The first track's FlagLacing of 0 becomes a FlagEnabled of 0.
    bytes[bytes.indexOf('9c8100', 0, 'hex')] = 0xb9;
    const [{ channels }] = await stretches(bytes);
    expect(channels).toHaveLength(1);
    expect(match(channels[0], expected)).toBeGreaterThan(60);
  });
});

describe('the player’s clock', () => {
  it.each([
    '-c:a libopus -f webm',
    '-c:a aac -f mp4',
    '-c:a libopus -f ogg',
    '-c:a libvorbis -f ogg',
    '-c:a ac3 -f matroska',
  ])('keeps a start ten hours in (%s)', async (recipe) => {
    const [{ start, end }, ...others] = await stretches(
      encode(`-output_ts_offset 36000 ${recipe}`),
    );
    expect(start).toBeCloseTo(36_000, 1);
    expect(end).toBeCloseTo(36_000 + SPEECH_SECONDS, 0);
    expect(others).toEqual([]);
  });

  it.each(['-c:v libtheora -c:a libvorbis -f ogg', '-c:v mpeg2video -c:a mp2 -f mpegts'])(
    'keeps the time of sound that starts after the picture (%s)',
    async (recipe) => {
      const [{ start }] = await stretches(encode(`${PICTURE} ${recipe}`, ['-itsoffset', '2']));
      expect(start).toBeCloseTo(2, 1);
    },
  );

  it.each(['-c:a libopus -f webm', '-c:a aac -f mp4', '-c:a libopus -page_duration 20000 -f ogg'])(
    'keeps a gap of ten minutes (%s)',
    async (recipe) => {
      const whole = saved(encode(recipe));
      const format = recipe.split(' -f ')[1];
      const jump = `-c copy -bsf:a setts=ts=TS+gte(TS*TB\\,3)*600/TB -page_duration 20000`;
      const bytes = encode(`${jump} -f ${format}`, [], whole);
      const found = (await stretches(bytes)).flatMap(({ start, end }) => [start, end]);
      expect(found.map((time) => Math.round(2 * time) / 2)).toEqual([0, 3, 603, 605.5]);
      expect((await loadAudio(bytes, { start: 2, end: 300 })).length).toBe(298 * RATE);
      const [late] = await stretches(bytes, { start: 604 });
      expect(late.start).toBe(604);
      expect(
        match(
          await loadAudio(bytes, { start: 603.5 }),
          (await loadAudio(bytes)).subarray(603.5 * RATE),
          0.1,
          1,
        ),
      ).toBeGreaterThan(20);
    },
  );

  it('starts at 0 where timestamps are dates', async () => {
    const [{ start }] = await stretches(
      encode('-output_ts_offset 1700000000 -c:a libopus -f webm'),
    );
    expect(start).toBe(0);
  });
});

describe('an MP4’s edit list', () => {
  /** Each edit is [start, seconds], and silent if its start is null. The index must come last. */
  function edited(bytes, edits) {
    const file = Buffer.from(bytes);
    const moov = file.lastIndexOf('moov') - 4;
    const box = (type) => file.indexOf(type, moov) - 4;
    const [movieRate, mediaRate, priming] = ['mvhd', 'mdhd', 'elst'].map((type) =>
      file.readUInt32BE(box(type) + 20),
    );
    const entries = edits.flatMap(([start, seconds]) => [
      seconds * movieRate,
      start === null ? -1 : priming + start * mediaRate,
      0x10000,
    ]);
    const [at, size] = [box('elst'), file.readUInt32BE(box('elst'))];
    const words = [16 + 4 * entries.length, file.readUInt32BE(at + 4), 0, edits.length, ...entries];
    const list = Buffer.from(Int32Array.from(words).buffer).swap32();
    for (const parent of [moov, box('trak'), box('edts')]) {
      file.writeUInt32BE(file.readUInt32BE(parent) + list.length - size, parent);
    }
    return Buffer.concat([file.subarray(0, at), list, file.subarray(at + size)]);
  }

  describe.each(['aac -aac_pns 0', 'alac', 'libopus', 'libmp3lame'])('with %s', (codec) => {
    const bytes = encode(`-c:a ${codec} -f mp4`);
    const whole = reference(bytes, { opus: codec === 'libopus' });

    it.each([
      ['a trim at the end', '0+2'],
      ['a trim at both ends', '1.5+2'],
      ['a cut in the middle', '0+1 3+2'],
      ['pieces out of order', '3+1 0.5+1 3+1'],
      ['empty edits', '_+2 1+1 _+1.5 3+1'],
    ])('plays %s', async (_, list) => {
      const edits = list
        .split(' ')
        .map((edit) => edit.split('+').map((time) => (time === '_' ? null : Number(time))));
      const expected = concat(
        ...edits.map(([start, seconds]) =>
          start === null
            ? new Float32Array(seconds * RATE)
            : whole.subarray(start * RATE, (start + seconds) * RATE),
        ),
      );
      const samples = await loadAudio(edited(bytes, edits));
      expect(samples.length).toBe(expected.length);
      expect(agreement(samples, expected)).toBeGreaterThan(25);
    });
  });
});

describe('files that tools leave unusual', () => {
  it.each(['-ss 1 -t 3', '-ss 0 -t 3', '-ss 2'])('FLAC cut with -c copy (%s)', async (range) => {
    const bytes = encode('-c copy -f flac', range.split(' '), saved(encode('-ar 16000 -f flac')));
    const expected = reference(bytes);
    expect(expected.length).toBeLessThan(4 * RATE);
    for (const source of [bytes, piped(bytes)]) {
      expect(same(await loadAudio(source, { maxSeconds: 4 }), expected)).toBe(true);
    }
  });

  it.each([
    '-c:a aac -f mpegts',
    '-c:a mp2 -f mpegts',
    '-c:a libmp3lame -mpegts_m2ts_mode 0 -f mpegts',
    '-c:a aac -mpegts_m2ts_mode 1 -f mpegts',
    '-c:a aac -aac_pce 1 -f adts',
    '-ac 2 -c:a aac -aac_pce 1 -f adts',
    '-af pan=quad|c0=c0|c1=c0|c2=c0|c3=c0 -c:a aac -f adts',
  ])('%s', async (recipe) => {
    const bytes = encode(recipe);
    const expected = reference(bytes);
    // ffmpeg marks AAC in M2TS as private data, which only ffmpeg reads.
    if (!recipe.includes('m2ts_mode 1')) hideFfmpeg();
    for (const source of [bytes, piped(bytes)]) {
      const samples = await loadAudio(source, { channel: 1 });
      expect(Math.abs(samples.length - expected.length)).toBeLessThan(500);
      expect(match(samples, expected)).toBeGreaterThan(20);
    }
  });

  it('MPEG-TS captured from inside one packet to inside another', async () => {
    const bytes = encode('-c:a aac -f mpegts').subarray(5001, -1001);
    hideFfmpeg();
    expect((await loadAudio(bytes)).length / RATE).toBeGreaterThan(4);
  });

  it('Matroska whose tracks are described last', async () => {
    const bytes = Buffer.from(encode(RECIPES['WebM without a duration']));
    const cluster = bytes.indexOf('1f43b675', 0, 'hex');
    const tracks = bytes.lastIndexOf('1654ae6b', cluster, 'hex');
    const parts = [[0, tracks], [cluster], [tracks, cluster]];
    const moved = Buffer.concat(parts.map((range) => bytes.subarray(...range)));
    const expected = await loadAudio(bytes);
    expect(same(await loadAudio(moved), expected)).toBe(true);
    expect(same(await loadAudio(piped(moved)), expected)).toBe(true);
    expect(await outcome(loadAudio(moved.subarray(0, tracks - cluster)))).toBe('damaged-audio');
  });

  it.each(['mulaw', 'alaw'])('raw %s', async (encoding) => {
    const pcm = piped(encode(`-ar 8000 -f ${encoding}`), [333]);
    const wav = await decodeAudio(encode(`-ar 8000 -c:a pcm_${encoding} -f wav`));
    const raw = await decodeAudio({ pcm, sampleRate: 8000, encoding });
    expect(same(raw.samples[0], wav.samples[0])).toBe(true);
  });
});
