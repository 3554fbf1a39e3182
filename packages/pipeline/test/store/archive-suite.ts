import { copyFileSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { MemoryStore, Recognizer, encodeWav, type Store } from '@whospoke/pipeline';
import { beforeAll, describe, expect, it } from 'vitest';
import { recognizerOn } from '../../src/node/open.js';
import { clip, collect, scratch, take } from '../recognizer/voices.js';

const freshPath = scratch();

/** Two people, one after the other. */
export async function episode(...takes: [voice: string, take: number][]) {
  const parts = await Promise.all(takes.map(async ([voice, n]) => (await take(voice, n)).samples));
  return encodeWav(new Float32Array(await new Blob(parts as BlobPart[]).arrayBuffer()));
}

/** The shipped model under another id, as after a fall-back from `neural`. */
async function otherModel(store: Store) {
  const ubm = await new Recognizer().context.embeddingMethod();
  const method = { ...ubm, space: { ...ubm.space, id: 'other' } };
  const recognizer = recognizerOn(store, {});
  const own = new Recognizer({ store, method }).context;
  recognizer.context.candidateCache = () => own.candidateCache();
  return recognizer;
}

/** What every kind of store must do with conversations. awb is in both, and the others in one. */
export function describeArchive(kind: string, create: () => Promise<() => Promise<Store>>) {
  describe(`conversations in ${kind}`, () => {
    const audio: Uint8Array[] = [];
    beforeAll(async () => {
      audio.push(await episode(['awb', 1], ['slt', 1]), await episode(['rms', 1], ['awb', 2]));
    });

    async function setUp(scanned = 2) {
      const open = await create();
      const recognizer = recognizerOn(await open(), {});
      const { conversations, voices, store } = recognizer;
      const files = [freshPath('1.wav'), freshPath('2.wav')];
      files.forEach((file, i) => writeFileSync(file, audio[i]));
      const ids: string[] = [];
      for (const file of files.slice(0, scanned)) {
        ids.push((await conversations.scan(file)).conversation.id);
      }
      const labels = async (id: string) => [
        ...new Set((await conversations.show(id)).timeline!.turns.map(({ speaker }) => speaker)),
      ];
      const all = () => Promise.all(ids.map(labels));
      return { open, recognizer, conversations, voices, store, files, ids, labels, all };
    }
    const UNNAMED = [
      ['voice-1', 'voice-2'],
      ['voice-3', 'voice-1'],
    ];
    const named = (name: string) => [
      [name, 'voice-2'],
      ['voice-3', name],
    ];
    const filesOf = ({ found }: { found: readonly { file: string | null }[] }) =>
      found.map(({ file }) => file).sort();

    it('gives a voice one id in all of them, and finds it by a clip', async () => {
      const { voices, files, all } = await setUp();
      expect(await all()).toEqual(UNNAMED);
      expect(await voices.list({ minConversations: 2 })).toMatchObject([
        { voice: 'voice-1', speaker: null, appearances: [{ listen: {} }, {}] },
      ]);
      expect(filesOf(await voices.find(await clip('awb')))).toEqual(files.toSorted());
      const { found } = await voices.find(await clip('slt'));
      expect(found).toMatchObject([{ file: files[0], voice: 'voice-2' }]);
      expect(found[0].turns[0].start).toBeGreaterThan(10);
      expect(await voices.find(await clip('kal'))).toMatchObject({ found: [], searched: 2 });
    });

    it('knows a file by its content, wherever it goes', async () => {
      const { conversations, files, ids } = await setUp(1);
      const [copy, moved] = [freshPath('copy.wav'), freshPath('moved.wav')];
      copyFileSync(files[0], copy);
      const unchanged = { status: 'unchanged', conversation: { id: ids[0], file: files[0] } };
      expect(await conversations.scan(copy)).toMatchObject(unchanged);
      renameSync(files[0], moved);
      expect(await conversations.idOf(files[0])).toBe(ids[0]);
      expect(await conversations.scan(moved)).toMatchObject({
        status: 'moved',
        conversation: { id: ids[0], file: moved },
      });
      copyFileSync(files[1], moved);
      await expect(conversations.idOf(moved)).rejects.toThrow('has changed');
      expect(await conversations.idOf(moved, { evenIfChanged: true })).toBe(ids[0]);
      expect(await conversations.scan(moved)).toMatchObject({ status: 'added' });
      expect(await conversations.list()).toMatchObject([{ file: moved }, { file: null }]);
    });

    it('shows a voice’s name in earlier and later ones, through a rename and a merge', async () => {
      const { recognizer, conversations, voices, store, files, ids, all } = await setUp(1);
      await voices.name('voice-1', 'Ada');
      expect(await voices.name('voice-1', 'Ada')).toMatchObject({ added: 0 });
      ids.push((await conversations.scan(files[1])).conversation.id);
      expect(await all()).toEqual(named('Ada'));
      expect((await recognizer.identify(await clip('awb'))).speaker).toBe('Ada');
      await expect(voices.name('voice-1', 'Bo')).rejects.toMatchObject({ code: 'speaker-exists' });
      await store.rename('Ada', 'Eve');
      expect(await all()).toEqual(named('Eve'));
      await voices.name('voice-2', 'Bo');
      await store.merge('Eve', 'Bo');
      expect(await all()).toEqual([['Bo'], ['voice-3', 'Bo']]);
    });

    it('shows the name of someone enrolled in the usual way, or imported', async () => {
      const { recognizer, voices, store, files, all } = await setUp();
      const elsewhere = new Recognizer();
      await elsewhere.enroll('Ada', await take('awb', 2));
      await store.import(elsewhere.store.export());
      expect(await all()).toEqual(named('Ada'));
      await recognizer.enroll('Bo', await take('slt', 2));
      await store.remove('Bo');
      expect(filesOf(await voices.find(await clip('slt')))).toEqual([]);
      expect(filesOf(await voices.findSpeaker('Ada'))).toEqual(files.toSorted());
    });

    it('names from another appearance when a file has changed, or says which is gone', async () => {
      const { voices, store, files } = await setUp();
      writeFileSync(files[0], audio[1]);
      await expect(voices.name('voice-2', 'Bo')).rejects.toThrow(`${files[0]} has changed`);
      await voices.name('voice-1', 'Ada');
      expect((await store.show('Ada')).recordings).toMatchObject([{ label: '2.wav' }]);
      rmSync(files[1]);
      await expect(voices.name('voice-3', 'Cy')).rejects.toThrow(`${files[1]} is gone`);
    });

    it('finishes a scan and a naming that ended at any of their writes', async () => {
      for (let [allowed, isCut] = [0, true]; isCut; allowed++) {
        const { recognizer, store, files, labels } = await setUp(0);
        async function job() {
          const { conversation } = await recognizer.conversations.scan(files[0]);
          await recognizer.voices.name('voice-1', 'Ada');
          return labels(conversation.id);
        }
        const write = store.write.bind(store);
        let writes = 0;
        store.write = (work) => (writes++ < allowed ? write(work) : Promise.reject(new Error()));
        isCut = await job().then(
          () => false,
          () => true,
        );
        store.write = write;
        expect(await job()).toEqual(['Ada', 'voice-2']);
        expect(await store.list()).toMatchObject([{ speaker: 'Ada', recordings: 1 }]);
      }
    });

    it('undoes a name or a link for good', async () => {
      const { recognizer, voices, store, ids, all } = await setUp();
      await voices.name('voice-1', 'Ada');
      await voices.unname('voice-1');
      expect([await all(), await store.list()]).toEqual([UNNAMED, []]);
      expect((await voices.find(await clip('awb'))).found).toHaveLength(2);

      await recognizer.enroll('Ada', await take('awb', 1));
      expect(await voices.split('voice-1', ids[1])).toBe('voice-4');
      await recognizer.enroll('Ada', await take('awb', 2));
      expect(await all()).toEqual([
        ['Ada', 'voice-2'],
        ['voice-3', 'voice-4'],
      ]);
      expect((await voices.findSpeaker('Ada')).found).toHaveLength(1);
      await voices.join('voice-4', 'voice-1');
      expect(await all()).toEqual(named('Ada'));
    });

    it('keeps a wrong name off through a merge', async () => {
      const { recognizer, voices, store, all } = await setUp(1);
      await recognizer.enroll('Ada', await take('awb', 1));
      await voices.unname('voice-1');
      await recognizer.enroll('Eve', await take('rms', 1));
      await store.merge('Ada', 'Eve');
      expect(await all()).toEqual([UNNAMED[0]]);
    });

    it('forgets an erased person in every program, and does not embed them again', async () => {
      const { open, conversations, voices, store, files, ids, all } = await setUp();
      const other = await otherModel(await open());
      const watcher = recognizerOn(await open(), {}).voices;
      expect((await watcher.find(await clip('awb'))).found).toHaveLength(2);
      await voices.name('voice-1', 'Ada');
      await store.remove('Ada');
      expect(new Set((await all()).flat()).size).toBe(4);

      await other.conversations.scan(files[1]);
      await conversations.requestAnalysis(ids[0]);
      await conversations.analyze(ids[0]);
      for (const each of [voices, watcher, other.voices]) {
        expect((await each.find(await clip('awb'))).found).toEqual([]);
        expect((await each.find(await clip('rms'))).found).toHaveLength(1);
      }
    });

    it('does not embed an erased person whom one analysis hid in another voice', async () => {
      const { conversations, voices, store } = await setUp(0);
      const { id } = await conversations.add(await episode(['awb', 1], ['slt', 1], ['slt', 2]));
      await conversations.analyze(id);
      await voices.name('voice-1', 'Ada');
      await store.remove('Ada');
      for (const count of [1, 2]) {
        await conversations.requestAnalysis(id, { count });
        await conversations.analyze(id);
      }
      expect((await voices.find(await clip('awb'))).found).toEqual([]);
      expect((await voices.find(await clip('slt'))).found).toHaveLength(1);
    });

    it('keeps each model’s embeddings apart, and adds those that are lacking', async () => {
      const { open, voices, files, all } = await setUp();
      await voices.name('voice-1', 'Ada');
      const other = await otherModel(await open());
      const find = async () => other.voices.find(await clip('slt'));
      expect(await find()).toMatchObject({ found: [], searched: 0, unsearched: 2 });
      expect(await other.conversations.scan(files[0])).toMatchObject({ status: 'embedded' });
      expect(await other.conversations.scan(files[0])).toMatchObject({ status: 'unchanged' });
      expect(await find()).toMatchObject({ found: [{ voice: 'voice-2' }], unsearched: 1 });
      expect(await voices.find(await clip('slt'))).toMatchObject({ found: [{}], unsearched: 0 });
      expect(await all()).toEqual(named('Ada'));
    });

    it('takes corrections, but none against labels that have changed', async () => {
      const { conversations, voices, ids, labels } = await setUp(1);
      const [id] = ids;
      const { version, timeline } = await conversations.show(id);
      const after = await conversations.assignTurn(id, timeline!.turns[0].id, null, { version });
      expect(after.timeline!.turns[0]).toMatchObject({ voice: 'voice-3', confidence: 1 });
      for (const stale of [
        () => conversations.joinVoices(id, 'voice-3', 'voice-2', { version }),
        () => conversations.requestAnalysis(id, { version }),
        () => voices.name('voice-2', 'Bo', { conversation: id, version }),
      ]) {
        await expect(stale()).rejects.toMatchObject({ code: 'stale-version' });
      }
      await conversations.joinVoices(id, 'voice-3', 'voice-2', { version: after.version });
      expect(await labels(id)).not.toContain('voice-3');
      expect((await labels(id))[0]).toBe('voice-2');
      await conversations.requestAnalysis(id, { count: 1 });
      expect((await conversations.analyze(id)).voices).toHaveLength(1);
    });

    it('keeps an upload pending until some program analyses it, and serves its bytes', async () => {
      const { open, conversations } = await setUp(0);
      const long = await episode(['awb', 1], ['slt', 1], ['awb', 2]);
      const { id } = await conversations.add(long, { title: 'Board', type: 'audio/wav' });
      const bad = await conversations.add(new TextEncoder().encode('not audio'));

      const later = recognizerOn(await open(), {});
      expect(await later.conversations.list({ state: 'pending' })).toHaveLength(2);
      await expect(
        later.conversations.analyze(id, { signal: AbortSignal.abort() }),
      ).rejects.toThrow();
      expect(await later.conversations.analyze(id)).toMatchObject({
        state: 'ready',
        audio: { bytes: long.length, type: 'audio/wav' },
        voices: [{}, {}],
      });
      await expect(later.conversations.analyze(bad.id)).rejects.toMatchObject({
        code: 'not-audio',
      });
      expect(await conversations.show(bad.id)).toMatchObject({
        state: 'failed',
        error: { code: 'not-audio' },
        timeline: null,
      });

      const [start, end] = [2 ** 20 - 5, 2 ** 20 + 7];
      const bytes = Buffer.concat(await collect(conversations.audio(id, { start, end })));
      expect([...bytes]).toEqual([...long.subarray(start, end)]);
      expect((await conversations.waveform(id))!.peaks.length).toBeGreaterThan(100);
      await later.voices.name('voice-2', 'Bo');
      expect(await conversations.list({ speaker: 'Bo' })).toMatchObject([{ id }]);
      await conversations.remove(id);
      await expect(conversations.audio(id).next()).rejects.toMatchObject({
        code: 'conversation-not-found',
      });
      expect((await later.voices.find(await clip('awb'))).found).toEqual([]);
    });

    it('keeps live audio as it arrives, for any program to finish', async () => {
      const { open, conversations } = await setUp(0);
      const wav = await episode(['awb', 1], ['slt', 1], ['awb', 2]);
      const { id } = await conversations.record({ count: 2 }, { sampleRate: 16000 });
      for (let at = 44; at < wav.length; at += 100_001) {
        await conversations.append(id, wav.subarray(at, at + 100_001));
      }
      await conversations.append(id, Uint8Array.of(1));

      const later = recognizerOn(await open(), {}).conversations;
      expect(await later.finishRecording(id, { idleSeconds: 600 })).toMatchObject({
        state: 'recording',
      });
      expect(await later.finishRecording(id)).toMatchObject({ state: 'pending' });
      await expect(conversations.append(id, wav)).rejects.toMatchObject({ code: 'stale-version' });
      expect(Buffer.concat(await collect(later.audio(id))).equals(wav)).toBe(true);
      expect((await later.analyze(id)).voices).toHaveLength(2);

      const call = await later.record({}, { sampleRate: 8000, channels: 2, encoding: 'mulaw' });
      await later.append(call.id, new Uint8Array(16_000).fill(0xff));
      await later.finishRecording(call.id);
      expect(await later.analyze(call.id)).toMatchObject({ duration: 1, voices: [] });
      const empty = await later.record({}, { sampleRate: 16000 });
      expect(await later.finishRecording(empty.id)).toBeUndefined();
      expect(await later.list()).toHaveLength(2);
    });

    it('keeps live audio that ends just where a piece does', async () => {
      const { conversations, store } = await setUp(0);
      const { id } = await conversations.record({}, { sampleRate: 16000 });
      await conversations.append(id, new Uint8Array(2 ** 20 - 44));
      await conversations.finishRecording(id);
      expect(Buffer.concat(await collect(conversations.audio(id)))).toHaveLength(2 ** 20);
      expect(await store.check()).toEqual([]);
    });

    it('does not save an analysis that was cancelled meanwhile', async () => {
      const { conversations, ids, all } = await setUp(1);
      await conversations.requestAnalysis(ids[0], { count: 1 });
      const analysis = await conversations.prepareAnalysis(ids[0], {});
      expect(await conversations.cancel(ids[0])).toMatchObject({ state: 'ready' });
      expect((await conversations.show(ids[0])).options).toEqual({});
      await expect(conversations.commit(analysis)).rejects.toMatchObject({ code: 'stale-version' });
      expect(await all()).toEqual([UNNAMED[0]]);
    });

    it('gives a voice one name, whichever side of an import it was named on', async () => {
      const { conversations, voices, store, ids, all } = await setUp();
      const backup = new MemoryStore();
      await backup.import(store.export());
      await conversations.remove(ids[1]);
      await voices.name('voice-1', 'Ada');
      await store.import(backup.export());
      expect((await all())[1]).toContain('Ada');

      const earlier = await setUp(1);
      await earlier.store.import(store.export());
      for (const id of [earlier.ids[0], ids[1]]) expect(await earlier.labels(id)).toContain('Ada');
      for (const each of [{ store, voices }, earlier]) {
        await each.store.remove('Ada');
        expect((await each.voices.find(await clip('awb'))).found).toEqual([]);
      }
    });

    it('carries everything through an export, into an empty store or a used one', async () => {
      const { conversations, voices, store, files, ids } = await setUp();
      await voices.name('voice-1', 'Ada');
      const { id } = await conversations.add(readFileSync(files[0]));
      await conversations.setTranscript(id, { name: 'a.vtt', text: 'WEBVTT' });
      const between = new MemoryStore();
      await between.import(store.export());

      const copy = await setUp(0);
      expect(await copy.store.import(between.export())).toMatchObject({ conversations: 3 });
      expect(await copy.store.import(between.export())).toMatchObject({ conversations: 0 });
      for (const each of [...ids, id]) {
        const expected = { ...(await conversations.show(each)), version: expect.any(Number) };
        expect(await copy.conversations.show(each)).toEqual(expected);
      }
      expect(await copy.voices.find(await clip('slt'))).toEqual(
        await voices.find(await clip('slt')),
      );
      expect(await copy.conversations.transcript(id)).toEqual({ name: 'a.vtt', text: 'WEBVTT' });
      expect(Buffer.concat(await collect(copy.conversations.audio(id))).equals(audio[0])).toBe(
        true,
      );

      const used = new Recognizer();
      await used.conversations.scan(await episode(['rms', 2]));
      await used.store.import(between.export());
      expect((await used.voices.show('voice-1')).appearances).toHaveLength(1);
    });
  });
}
