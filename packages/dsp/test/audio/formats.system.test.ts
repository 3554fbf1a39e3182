import fc from 'fast-check';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { loadAudio } from '@whospoke/dsp';
import { encode, hideFfmpeg, RECIPES, reference } from './ffmpeg.js';
import { agreement, concat, id3, outcome, piped, same } from './helpers.js';
import { mutationsOf } from './mutate.js';

const MUTATIONS = Number(process.env.WHOSPOKE_TEST_MUTATIONS ?? 12);

describe.each(Object.entries(RECIPES))('%s', (name, recipe) => {
  let bytes, whole;
  beforeAll(async () => {
    bytes = encode(recipe);
    whole = await loadAudio(bytes);
  });

  it('agrees with ffmpeg', () => {
    // ffmpeg cannot read back what it pipes in these two formats.
    const saved = /piped (RF64|AIFF)/.test(name) ? encode(recipe.slice(0, -2)) : bytes;
    const expected = reference(saved, { opus: recipe.includes('libopus') });
    expect(Math.abs(whole.length - expected.length)).toBeLessThan(500);
    expect(agreement(whole.subarray(800, 80_000), expected.subarray(800))).toBeGreaterThan(
      /aac|adts/.test(recipe) ? 25 : 60,
    );
  });

  it('reads the same from a pipe, and behind a tag', async () => {
    hideFfmpeg();
    const source = piped(concat(id3(300), bytes), [1, 7, 3000, 2, 501]);
    expect(same(await loadAudio(source), whole)).toBe(true);
  });

  // Bare samples of unstated length are a valid file wherever they stop.
  const isBare = /^piped.*(WAV|RF64|AIFF|CAF)/.test(name);
  it(isBare ? 'reads as far as it goes' : 'is an error when cut off', async () => {
    const cut = bytes.subarray(0, Math.floor(0.7 * bytes.length));
    const expected = isBare ? 'read' : 'damaged-audio';
    expect(await outcome(loadAudio(cut))).toBe(expected);
    expect(await outcome(loadAudio(piped(cut)))).toBe(expected);

    const reading = loadAudio(cut, { allowDamaged: true });
    if (/ipod|mp4|mov|(alac|opus) -f caf/.test(recipe) && !recipe.includes('movflags')) {
      expect(await outcome(reading)).toBe('damaged-audio'); // The index went with the end.
    } else {
      const part = await reading;
      expect(part.length).toBeGreaterThan(0.3 * whole.length);
      expect(same(part.subarray(0, -500), whole.subarray(0, part.length - 500))).toBe(true);
    }
  });

  it('gives only finite samples or a typed error when mutated, and prints nothing', async () => {
    hideFfmpeg();
    const printers = ['log', 'warn', 'error'].map((method) => vi.spyOn(console, method));
    const property = fc.asyncProperty(
      mutationsOf(bytes),
      fc.boolean(),
      fc.boolean(),
      async (mutant, allowDamaged, isPiped) => {
        const reading = loadAudio(isPiped ? piped(mutant) : mutant, { allowDamaged });
        if ((await outcome(reading)) !== 'read') return;
        const samples = await reading;
        expect(samples.length).toBeLessThan(400 * 16_000);
        expect(samples.every(Number.isFinite)).toBe(true);
      },
    );
    await fc.assert(property, { seed: recipe.length, numRuns: MUTATIONS, endOnFailure: true });
    expect(printers.flatMap((printer) => printer.mock.calls)).toEqual([]);
    expect(same(await loadAudio(bytes), whole)).toBe(true);
  });
});
