import { MemoryStore, Recognizer, type Store } from '@whospoke/pipeline';
import { afterEach, describe, expect, it } from 'vitest';
import { describeArchive } from './archive-suite.js';
import { VOICES, clip, collect, part, take, watchedMethod } from '../recognizer/voices.js';

export const MARKOV = { method: 'markov', settings: { codebookSize: 8 } } as const;

export const exported = async (store: Store) => Buffer.concat(await collect(store.export()));
export const names = async (store: Store) => (await store.list()).map(({ speaker }) => speaker);

/** What every kind of store must do. `create` makes an empty one, and returns a way to open it. */
export function describeStore(kind: string, create: () => Promise<() => Promise<Store>>) {
  const opened: Store[] = [];
  afterEach(async () => void (await Promise.all(opened.splice(0).map((store) => store.close()))));

  describeArchive(kind, async () => {
    const open = await create();
    return async () => opened[opened.push(await open()) - 1];
  });

  async function setUp(voices: readonly string[] = []) {
    const open = await create();
    async function connect(components?: number) {
      const store = await open();
      opened.push(store);
      const { method, counts } = await watchedMethod(components);
      return { store, counts, recognizer: new Recognizer({ store, method }) };
    }
    const first = await connect();
    for (const voice of voices) await first.recognizer.enroll(voice, await take(voice));
    return { ...first, connect };
  }

  describe(`a store in ${kind}`, () => {
    it('is empty at first', async () => {
      const { store } = await setUp();
      expect(await store.list()).toEqual([]);
      for (const call of [
        () => store.show('awb'),
        () => store.remove('awb'),
        () => store.rename('awb', 'b'),
      ]) {
        await expect(call()).rejects.toMatchObject({ code: 'speaker-not-found' });
      }
    });

    it('lists people by name, with their recordings', async () => {
      const { store, recognizer } = await setUp(['slt', 'awb']);
      const { speechSeconds } = await recognizer.enroll('awb', await take('awb', 2), {
        label: 'second\u0000take',
      });
      expect(await store.list()).toMatchObject([
        { speaker: 'awb', recordings: 2, speechSeconds, wantedSeconds: 0 },
        { speaker: 'slt', recordings: 1 },
      ]);
      expect((await store.show('awb')).recordings.map(({ label }) => label)).toEqual([
        null,
        'second\ufffdtake',
      ]);
    });

    it('is unchanged by the same audio twice', async () => {
      const { store, recognizer, counts } = await setUp(['awb']);
      const before = [await store.revision(), await exported(store).then(String)];
      const again = await recognizer.enroll('awb', [await take('awb'), await take('awb')], {
        label: 'copy',
      });
      expect(again).toMatchObject({ added: 0, recordings: [{ added: false }, { added: false }] });
      expect([await store.revision(), await exported(store).then(String)]).toEqual(before);
      expect(counts.trained).toBe(1);
    });

    it('takes names that differ in normal form or outer spaces for one person', async () => {
      const { store, recognizer } = await setUp();
      await recognizer.enroll('Zoe\u0308', await take('slt'));
      await recognizer.enroll(' Zo\u00eb ', await take('slt', 2));
      expect(await store.list()).toMatchObject([{ speaker: 'Zo\u00eb', recordings: 2 }]);
      expect((await recognizer.verify('Zoe\u0308', await clip('slt'))).scores[0].speaker).toBe(
        'Zo\u00eb',
      );
    });

    it('keeps any printable name as text, and refuses the rest', async () => {
      const { store } = await setUp(['awb']);
      for (const name of [
        '',
        ' \u200b',
        'unknown',
        'Unknown',
        'un\u200dknown\u200b',
        '\u3164\u2800',
        '..',
        'a\nb',
        'a\u0000',
        '\u001b[2J',
        '\ud800',
        'a\u202eb',
        'x'.repeat(201),
      ]) {
        await expect(store.rename('awb', name)).rejects.toMatchObject({ code: 'invalid-name' });
      }
      for (const name of [
        `O'Neil"; drop table whospoke_speakers; --`,
        '__proto__',
        '007',
        '话者 👩‍🔬',
        '$1 ?',
        'علی\u200cرضا',
        'ශ්\u200dරී',
        '葛\u{e0100}城',
      ]) {
        await store.rename('awb', name);
        expect(await names(store)).toEqual([name]);
        await store.rename(name, 'awb');
      }
    });

    it('takes names that differ only in what cannot be seen for one person', async () => {
      const { store } = await setUp(['awb', 'slt']);
      await store.rename('awb', '\ufeffAnn\u00a0\u200d Le\u00ade\u200e');
      expect(await names(store)).toEqual(['Ann Lee', 'slt']);
      await store.rename('Ann\u2060 Lee', 'علی\u200cرضا');
      expect(await store.enrollee('علیرضا')).toMatchObject({ speaker: 'علی\u200cرضا' });
      await expect(store.rename('slt', 'علیرضا')).rejects.toMatchObject({ code: 'speaker-exists' });
    });

    it('commits an enrolment to the person, whatever has become of the name', async () => {
      const { store } = await setUp(['awb', 'slt']);
      const [awb, slt] = [await store.enrollee('awb'), await store.enrollee('slt')];
      const speech = await store.speech(slt);
      await store.rename('awb', 'zed');
      expect(await store.add(awb, speech)).toMatchObject({ speaker: 'zed' });
      await store.remove('slt');
      await store.add('slt', speech);
      await expect(store.add(slt, speech)).rejects.toMatchObject({ code: 'speaker-not-found' });
      expect(await names(store)).toEqual(['slt', 'zed']);
    });

    it('merges two people', async () => {
      const { store, recognizer } = await setUp(['awb', 'slt']);
      await store.merge('slt', 'awb');
      expect(await store.list()).toMatchObject([{ speaker: 'awb', recordings: 2 }]);
      expect((await recognizer.candidates()).names).toEqual(['awb']);
      await expect(store.merge('awb', 'awb')).rejects.toMatchObject({ code: 'invalid-argument' });
    });

    it('exports one moment, and holds up no writer, however slowly it is read', async () => {
      const { store, connect } = await setUp(VOICES);
      const other = (await connect()).store;
      const [before, slow] = [await exported(store), store.export()];
      const first = (await slow.next()).value;
      await other.rename('slt', 'abe');
      await other.remove('rms');
      expect(Buffer.concat([first, ...(await collect(slow))]).equals(before)).toBe(true);
    });

    it('renames without retraining, and never onto someone else', async () => {
      const { store, recognizer, counts } = await setUp(['awb', 'slt']);
      await expect(store.rename('awb', 'slt')).rejects.toMatchObject({ code: 'speaker-exists' });
      await store.rename('awb', 'zed');
      expect((await recognizer.identify(await clip('awb'))).scores[0].speaker).toBe('zed');
      expect(counts.trained).toBe(2);
    });

    it('removes recordings one by one, and the person with the last', async () => {
      const { store, recognizer } = await setUp(['awb', 'slt']);
      const before = await recognizer.identify(await clip('awb'));
      const [{ id }] = (await recognizer.enroll('awb', await take('awb', 2))).recordings;
      expect(await recognizer.identify(await clip('awb'))).not.toEqual(before);
      await expect(store.removeRecording('slt', id)).rejects.toMatchObject({
        code: 'recording-not-found',
      });
      await store.removeRecording('awb', id);
      await expect(store.audio('awb', id)).rejects.toMatchObject({ code: 'recording-not-found' });
      expect(await recognizer.identify(await clip('awb'))).toEqual(before);
      const [last] = (await store.show('awb')).recordings;
      await expect(store.removeRecording('awb', last.id, { keepSpeaker: true })).rejects.toThrow();
      await store.removeRecording('awb', last.id);
      expect(await names(store)).toEqual(['slt']);
    });

    it('shows one user’s changes to another, who trains nothing', async () => {
      const { store, recognizer, counts, connect } = await setUp(['awb']);
      const other = await connect();
      const candidates = async () => (await other.recognizer.candidates()).names;
      expect(await candidates()).toEqual(['awb']);
      expect(await other.recognizer.candidates()).toBe(await other.recognizer.candidates());
      await recognizer.enroll('slt', await take('slt'));
      expect(await candidates()).toEqual(['awb', 'slt']);
      await store.remove('awb');
      expect(await candidates()).toEqual(['slt']);
      expect([counts.trained, other.counts.trained]).toEqual([2, 0]);
    });

    it('rebuilds stale models once, and only those that are needed', async () => {
      const { connect } = await setUp(VOICES);
      const [second, third] = [await connect(2), await connect(2)];
      await second.recognizer.identify(await clip('rms'), { speakers: ['rms'] });
      expect(second.counts.trained).toBe(1);
      const fresh = await second.recognizer.identify(await clip('rms'));
      expect(await third.recognizer.identify(await clip('rms'))).toEqual(fresh);
      expect([second.counts.trained, third.counts.trained]).toEqual([3, 0]);
    });

    it('leaves no trace of a removed voice in a model that all share', async () => {
      const { store } = await setUp(VOICES);
      const markov = new Recognizer({ store, ...MARKOV });
      await markov.candidates();
      await store.remove('rms');
      const without = new Recognizer({ store: (await setUp(['slt', 'awb'])).store, ...MARKOV });
      const expected = await without.identify(await clip('slt'));
      expect(await markov.identify(await clip('slt'))).toEqual(expected);
      expect(await new Recognizer({ store, ...MARKOV }).identify(await clip('slt'))).toEqual(
        expected,
      );
    });

    it('takes several writers at once, from its very first write', async () => {
      const { store, connect } = await setUp();
      const audio = await take('awb');
      await Promise.all(
        [0, 1, 2, 3].map(async (i) => {
          const { recognizer } = await connect();
          await recognizer.enroll('all', [part(audio, i, i + 8), part(audio, 5, 13)]);
          await recognizer.enroll(`writer ${i}`, part(audio, i, i + 8), { force: true });
        }),
      );
      expect((await store.list()).map(({ recordings }) => recordings)).toEqual([5, 1, 1, 1, 1]);
      const copy = await setUp();
      await copy.store.import(store.export());
      const { recognizer } = await connect();
      expect(await recognizer.identify(audio)).toEqual(await copy.recognizer.identify(audio));
    });

    it('moves voices to another kind of store and back, with the same scores', async () => {
      const { store, recognizer } = await setUp(VOICES);
      await recognizer.enroll('awb', await take('awb', 2), { label: 'second' });
      const between = new MemoryStore();
      await between.import(store.export());
      const copy = await setUp(['slt']);
      expect(await copy.store.import(between.export())).toEqual({ speakers: 3, recordings: 3 });
      expect(await copy.store.import(between.export())).toEqual({ speakers: 3, recordings: 0 });
      expect(await copy.store.show('awb')).toEqual(await store.show('awb'));
      expect(await copy.recognizer.identify(await clip('awb'))).toEqual(
        await recognizer.identify(await clip('awb')),
      );
    });

    it('is unchanged by an import that is cut off', async () => {
      const bytes = await exported((await setUp(['awb', 'rms'])).store);
      const { store } = await setUp();
      await expect(store.import(bytes.subarray(0, -4))).rejects.toMatchObject({
        code: 'invalid-export',
      });
      expect(await names(store)).toEqual([]);
      await store.import(bytes);
      expect(await names(store)).toEqual(['awb', 'rms']);
    });
  });
}
