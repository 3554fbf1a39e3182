// The samples were written by release 0.1.0, from the demo voices.
import { readFileSync } from 'node:fs';
import { MemoryStore } from '@whospoke/pipeline';
import { openRecognizer, openStore } from '@whospoke/pipeline/node';
import { describe, expect, it } from 'vitest';
import { clip } from '../recognizer/voices.js';
import { exported, names } from './suite.js';

const sampleExport = readFileSync(new URL('samples/version-1.voices', import.meta.url));

/** `sample` makes a store of format 1, runs a statement in it, and returns where it is. */
export function describeVersion1(kind: string, sample: (statement?: string) => Promise<string>) {
  describe(`a store of format 1 in ${kind}`, () => {
    it('is whole before and after its migration, also to those who have it open', async () => {
      const db = await sample();
      const reference = new MemoryStore();
      await reference.import(sampleExport);
      const expected = await exported(reference);
      const recognizer = await openRecognizer({ db });
      const awb = await recognizer.store.enrollee('awb');
      expect((await exported(recognizer.store)).equals(expected)).toBe(true);

      const writers = [await openStore(db), await openStore(db), await openStore(db)];
      await Promise.all(writers.map((store) => store.import(sampleExport)));
      expect((await exported(recognizer.store)).equals(expected)).toBe(true);
      expect(await recognizer.store.enrollee('awb')).toEqual(awb);
      expect((await recognizer.identify(await clip('slt'))).scores[0].speaker).toBe('slt');
    });

    it('keeps names with invisible characters apart and within reach', async () => {
      const store = await openStore(
        await sample(`update whospoke_speakers set name = 'awb\u200b' where name = 'slt'`),
      );
      expect((await store.show('awb\u200b')).speechSeconds).toBe(5.48);
      const copy = new MemoryStore();
      await copy.import(store.export());
      expect(await names(copy)).toEqual(['awb', 'awb\u200b']);
      await store.remove('awb');
      await store.rename('awb', 'slt');
      expect(await store.list()).toMatchObject([{ speaker: 'slt', speechSeconds: 5.48 }]);
    });

    it('can erase someone who was enrolled as "unknown" in disguise', async () => {
      const store = await openStore(
        await sample(`update whospoke_speakers set name = 'unknown\u200b' where name = 'slt'`),
      );
      await store.remove('unknown\u200b');
      expect(await names(store)).toEqual(['awb']);
    });
  });
}
