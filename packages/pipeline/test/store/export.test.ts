import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { MemoryStore, Recognizer, WhospokeError } from '@whospoke/pipeline';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { clip } from '../recognizer/voices.js';
import { exported } from './suite.js';

const sample = readFileSync(new URL('samples/version-1.voices', import.meta.url));

const digest = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex').slice(0, 16);
const uint32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const pcm = Buffer.alloc(64, 7);
const entry = {
  id: digest(pcm),
  label: 'a',
  speechSeconds: 0.001,
  addedAt: '2020-01-01T00:00:00.000Z',
  exponent: 0,
  bytes: pcm.length,
};

/** Written from the layout in the manual, with checksums that hold whatever the header says. */
function archive(fields: unknown, format = 2) {
  const header = Buffer.from(JSON.stringify(fields));
  const start = [Buffer.from('whospoke voices\n'), uint32(format), uint32(header.length)];
  return Buffer.concat([...start, header, Buffer.from(digest(header)), pcm, uint32(0)]);
}
const small = archive({ speaker: 'awb', recordings: [entry] });

it('reads an export of version 1', async () => {
  const recognizer = new Recognizer();
  expect(await recognizer.store.import(sample)).toEqual({ speakers: 2, recordings: 2 });
  expect((await recognizer.identify(await clip('slt'))).scores[0].speaker).toBe('slt');
});

it('reads and writes the documented layout, a byte at a time', async () => {
  const store = new MemoryStore();
  await store.import(
    (async function* () {
      for (const byte of small) yield Uint8Array.of(byte);
    })(),
  );
  expect(await exported(store)).toEqual(small);
});

it('refuses a newer format, and a file that is no export', async () => {
  await expect(new MemoryStore().import(archive({}, 3))).rejects.toMatchObject({
    code: 'newer-format',
  });
  await expect(new MemoryStore().import(Buffer.from('RIFF'))).rejects.toThrow(
    'not a whospoke export',
  );
});

it('notices every changed, lost or added byte', async () => {
  const place = fc.nat(small.length - 1);
  const mutant = fc.oneof(
    fc
      .tuple(place, fc.integer({ min: 1, max: 255 }))
      .map(([at, mask]) => small.with(at, small[at] ^ mask)),
    place.map((at) => small.subarray(0, at)),
    place.map((at) => small.filter((_, index) => index !== at)),
    fc
      .tuple(place, fc.uint8Array({ minLength: 1 }))
      .map(([at, extra]) => Buffer.concat([small.subarray(0, at), extra, small.subarray(at)])),
  );
  await fc.assert(
    fc.asyncProperty(mutant, async (bytes) => {
      const store = new MemoryStore();
      await expect(store.import(bytes)).rejects.toBeInstanceOf(WhospokeError);
      expect(await store.list()).toEqual([]);
    }),
    { seed: 3, numRuns: 1000 },
  );
});

it('gives a result or a typed error, whatever a well-formed header claims', async () => {
  const value = fc.oneof(fc.jsonValue(), fc.constantFrom(-2, 2 ** 31, 2 ** 53, 63, 1e308));
  const header = fc.oneof(
    value,
    value.map((speaker) => ({ speaker, recordings: [entry] })),
    value.map((other) => ({ speaker: 'awb', recordings: [entry, other] })),
    fc
      .tuple(fc.constantFrom(...Object.keys(entry)), value)
      .map(([key, claim]) => ({ speaker: 'awb', recordings: [{ ...entry, [key]: claim }] })),
  );
  await fc.assert(
    fc.asyncProperty(header, async (fields) => {
      const store = new MemoryStore();
      await store.import(archive(fields)).then(
        async () =>
          expect(await store.list()).toMatchObject([{ recordings: 1, wantedSeconds: 20 }]),
        (error) => expect(error).toBeInstanceOf(WhospokeError),
      );
    }),
    { seed: 4, numRuns: 1000 },
  );
});
