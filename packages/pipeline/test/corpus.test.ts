import { mkdirSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { WhospokeError } from '../src/core/errors.js';
import {
  clipsOf,
  findAudioFiles,
  findTranscripts,
  groupBySpeaker,
  LIST_LIMITS,
  parseSeconds,
  readCorpus,
  readTrials,
} from '../src/corpus/index.js';

const scratch = mkdtempSync(join(tmpdir(), 'corpus-'));
afterAll(() => rmSync(scratch, { recursive: true }));

function tree(files: string[] | Record<string, string | Uint8Array>) {
  const root = mkdtempSync(join(scratch, 'tree-'));
  const contents = Array.isArray(files) ? files.map((name) => [name, '']) : Object.entries(files);
  for (const [name, content] of contents) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

async function read(root: string, name = '', warnings: string[] = []) {
  const entries = await readCorpus(join(root, name), { onWarning: (text) => warnings.push(text) });
  return entries.map((entry) => ({ ...entry, file: relative(root, entry.file) }));
}

const readList = (content: string | Uint8Array) => read(tree({ 'list.csv': content }), 'list.csv');

describe('finding audio', () => {
  it('searches folders in any letter case and in natural order, without litter', async () => {
    const root = tree([
      ...['10.wav', '2.WAV', 'deep/er/talk.Mp4', 'notes.txt', 'Thumbs.db', '.DS_Store', '._2.WAV'],
      ...['.git/a.wav', '__MACOSX/a.wav', '$RECYCLE.BIN/a.wav', '@eaDir/a.wav', 'dir.wav/3.flac'],
    ]);
    const found = await findAudioFiles([root]);
    expect(found.map((file) => relative(root, file))).toEqual([
      ...['2.WAV', '10.wav', 'deep/er/talk.Mp4', 'dir.wav/3.flac'],
    ]);
  });

  it('tells a transport stream from TypeScript', async () => {
    const stream = Buffer.alloc(1880).map((_, i) => (i % 188 === 0 ? 0x47 : 0));
    const root = tree({
      'a.ts': stream,
      'b.MTS': stream,
      'c.ts': 'Go();',
      'd.mts': '',
      'e.gsm': '',
    });
    const found = await findAudioFiles([root]);
    expect(found.map((file) => relative(root, file))).toEqual(['a.ts', 'b.MTS', 'e.gsm']);
  });

  it('keeps named files in their order, whatever they are called', async () => {
    const named = ['z.bin', '.hidden.wav', 'missing.wav', 'z.bin'];
    expect(await findAudioFiles(named)).toEqual(named);
  });

  it('warns of a folder with no audio, and fails when there is none at all', async () => {
    const empty = tree(['notes.txt']);
    const warnings: string[] = [];
    await findAudioFiles([empty, 'a.wav'], { onWarning: (text) => warnings.push(text) });
    expect(warnings).toEqual([`Found no audio files in ${empty}.`]);
    await expect(findAudioFiles([empty])).rejects.toMatchObject({ code: 'file-not-found' });
  });
});

describe('a folder per speaker', () => {
  it('takes inner folders as recordings, and reports files that belong to nobody', async () => {
    const warnings: string[] = [];
    const root = tree(['awb/1.wav', 'awb/monday/1.wav', 'stray.wav']);
    expect(await read(root, '', warnings)).toEqual([
      { speaker: 'awb', file: 'awb/1.wav' },
      { speaker: 'awb', file: 'awb/monday/1.wav', recording: 'awb/monday' },
    ]);
    expect(warnings).toEqual([expect.stringContaining('stray.wav')]);
  });

  it.each(['', 'LibriSpeech', 'LibriSpeech/dev-clean'])(
    'reads LibriSpeech from "%s"',
    async (at) => {
      const file = 'LibriSpeech/dev-clean/84/121123/84-121123-0000.flac';
      const root = tree([file, 'LibriSpeech/dev-clean/84/121123/84-121123.trans.txt']);
      expect(await read(root, at)).toEqual([{ speaker: '84', file, recording: '84/121123' }]);
    },
  );

  it.each(['', 'wav'])('reads VoxCeleb from "%s"', async (at) => {
    const file = 'wav/id10001/a-b_cdefghi/00001.wav';
    expect(await read(tree([file]), at)).toEqual([
      { speaker: 'id10001', file, recording: 'id10001/a-b_cdefghi' },
    ]);
  });

  it('follows links, but never round a loop, upwards or to a folder already found', async () => {
    const root = tree(['voices/awb/1.wav', 'voices/slt/1.wav', 'elsewhere/1.wav', 'above.wav']);
    const link = (target: string, name: string) => symlinkSync(target, join(root, name));
    link('../elsewhere', 'voices/rms');
    link('../voices/awb', 'elsewhere/back');
    link('../slt', 'voices/awb/friend');
    link('.', 'voices/awb/self');
    link('../..', 'voices/awb/up');
    link('1.wav', 'voices/slt/2.wav');
    link('3.wav', 'voices/slt/3.wav');
    link('unplugged', 'voices/kal');
    const warnings: string[] = [];
    expect((await read(root, 'voices', warnings)).map(({ file }) => file)).toEqual(
      ['awb/1', 'rms/1', 'slt/1', 'slt/2', 'slt/3'].map((name) => `voices/${name}.wav`),
    );
    expect(warnings).toEqual([expect.stringMatching(/kal, a link that leads nowhere/)]);
  });

  it('makes one person of names that differ in normal form or in the kind of space', async () => {
    const root = tree({ 'list.csv': 'a.wav,Zo\u00eb 1\nb.wav,Zoe\u0308\u00a01' });
    const people = groupBySpeaker(await readCorpus(join(root, 'list.csv')));
    expect([...people].map(([name, { length }]) => [name, length])).toEqual([['Zo\u00eb 1', 2]]);
  });
});

describe('a table of paths and speakers', () => {
  const clean = 'path,speaker\nclips/a 1.wav,Zoë\nb.flac,007\n';

  it.each<[string, string | Uint8Array]>([
    ['clean', clean],
    ['with a byte order mark and CRLF', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
    ['with CR alone', clean.replaceAll('\n', '\r')],
    ['in UTF-16 with tabs', Buffer.from(`\ufeff${clean.replaceAll(',', '\t')}`, 'utf16le')],
    ['with semicolons and a sep line', `sep=;\n${clean.replaceAll(',', ';')}`],
    ['with a title and empty rows', `Voices, by path;2026\n,\n\n${clean},\n\n`],
    ['with backslashes', clean.replace('clips/', '.\\clips\\')],
    ['with no header', clean.replace('path,speaker\n', '')],
    ['with a header in another language', clean.replace('path,speaker', 'Datei,Sprecher')],
    ['with quotes and padding', ' "Path" , SPEAKER \n"clips/a 1.wav" , "Zoë"\n b.flac , 007'],
    [
      'with other columns',
      ',Speaker Name,Notes,File_Path\n0,Zoë,"a;\nb",clips/a 1.wav\n1,007,,b.flac',
    ],
    [
      'with a comment and the header again',
      clean.replace('b.flac', '# more\npath,speaker\nb.flac'),
    ],
  ])('reads one %s', async (_, content) => {
    expect(await readList(content)).toEqual([
      { speaker: 'Zoë', file: 'clips/a 1.wav' },
      { speaker: '007', file: 'b.flac' },
    ]);
  });

  it('reads time ranges and recordings', async () => {
    const list = 'file;speaker;Start (s);End (s);session\na.wav;awb;1,5;1:02.5;one\nb.wav;awb;;;';
    expect(await readList(list)).toEqual([
      { speaker: 'awb', file: 'a.wav', start: 1.5, end: 62.5, recording: 'one' },
      { speaker: 'awb', file: 'b.wav' },
    ]);
  });

  it.each([
    ['start,duration', '60,30'],
    ['offset,dur', '60,30'],
    ['onset,offset', '60,90'],
    ['end,length', '90,30'],
    ['Start (mm:ss),End (mm:ss)', '1:00,1:30'],
    ['Start [hh:mm:ss.ms],Length (s)', '00:01:00.000,30'],
    ['start_ms,endMs', '60000,90000'],
    ['Begin Time (min),Duration in minutes', '1,0.5'],
    ['Start (ms),End (ms)', '60000 ms,90000.0'],
    ['tbeg,tdur', '60,30'],
    ['In,Out,duration,take', '60,90,30,2'],
  ])('reads a range under %s', async (headings, times) => {
    expect(await readList(`path,speaker,${headings}\na.wav,awb,${times}`)).toEqual([
      { speaker: 'awb', file: 'a.wav', start: 60, end: 90 },
    ]);
  });

  it.each([
    ['t0,t1', '10,20', '"t0" may hold times'],
    ['alku,loppu', '10,20', '"alku" may hold times'],
    ['start,loppu', '10,20', '"loppu" may hold times'],
    ['start_sample,end_sample', '160000,320000', '"start_sample" may hold times'],
    ['Part', '0:10-0:20', '"Part" may hold times'],
    ['start,offset', '10,20', '"start" and "offset" could both'],
    ['Start (mm:ss)', '01:15:00', 'does not fit the heading'],
    ['duration,start,stop', '3.0,0,48000', 'not samples'],
    ['start_ms', '1.500', 'does not fit the heading'],
    ['channel', '0', 'a number from 1'],
  ])('refuses %s holding %s', async (headings, times, message) => {
    await expect(readList(`path,speaker,${headings}\na.wav,awb,${times}`)).rejects.toThrow(message);
  });

  it('reads channels as words, and as a data frame saves them', async () => {
    const list = 'path,speaker,channel\na\t1.wav,awb,2.0\na.wav,slt,Left\na.wav,rms,';
    expect((await readList(list)).map(({ channel }) => channel)).toEqual([2, 1, undefined]);
  });

  it('ignores columns that hold no times, and those marked with #', async () => {
    const list =
      'id,path,speaker,age,up_votes,sample_rate,start_date,channel,#t0\n1,a.wav,awb,30,2,8000,2024-01-02,phone,5';
    expect(await readList(list)).toEqual([{ speaker: 'awb', file: 'a.wav' }]);
  });

  it.each(['a.wva,Ann', 'awav,Ann', 'clips/a,Ann', 'a,Bob'])(
    'keeps the mistyped first row %s',
    async (row) => {
      expect(await readList(`${row}\nb.wav,Bob`)).toHaveLength(2);
    },
  );

  it('reads any valid UTF-8, and another encoding when it is named', async () => {
    expect(await readList('a.wav,a\ufffd')).toMatchObject([{ speaker: 'a\ufffd' }]);
    const list = join(tree({ list: Buffer.from('a.wav,\x8aárka', 'latin1') }), 'list');
    expect(await readCorpus(list, { textEncoding: 'windows-1252' })).toMatchObject([
      { speaker: 'Šárka' },
    ]);
    await expect(readCorpus(list, { textEncoding: 'runic' })).rejects.toThrow('no text encoding');
  });

  it.each<[string | Uint8Array, RegExp]>([
    ['path,speaker\na.wav,awb\n\nb.wav,', /line 4: no speaker is given for "b.wav"/],
    ['path,speaker\n,awb', /line 2: no path/],
    ['path,speaker\na.wav,Host, the', /line 2: more than 2 cells/],
    ['path,speaker\na.wav,awb\n"b.wav,awb\nc.wav,slt', /line 3: a quote here is not closed/],
    ['path,speaker,note\na.wav,awb,"so\nb.wav,slt,no"', /line 2: a quote here is not closed/],
    ['path;speaker;start\na.wav;awb;1,250', /line 2: cannot read the time "1,250"/],
    ['path,speaker,start,end\na.wav,awb,5,2', /line 2: the end, 2, is not after the start, 5/],
    ['path,speaker,speaker\na.wav,awb,slt', /line 1: two columns could hold the speaker/],
    ['a.wav,awb,slt', /needs columns headed "path" and "speaker"/],
    ['path,speaker\n', /lists no recordings/],
    [Buffer.from('path,speaker\na.wav,Zoë', 'latin1'), /is not UTF-8 text.*--text-encoding/],
  ])('names the fault in %j', async (content, message) => {
    await expect(readList(content)).rejects.toThrow(message);
  });

  it('finds files whatever the letter case and normal form, unless that is ambiguous', async () => {
    const list = 'clips\\zo\u00eb.wav,awb\nclips\\twin.wav,awb';
    const files = { 'Clips/ZOE\u0308.WAV': '', 'Clips/Twin.wav': '', 'Clips/TWIN.wav': '' };
    const entries = await read(tree({ 'list.csv': list, ...files }), 'list.csv');
    expect(entries.map(({ file }) => file)).toEqual(['Clips/ZOE\u0308.WAV', 'clips/twin.wav']);
  });

  it('warns of names that differ only in letter case', async () => {
    const warnings: string[] = [];
    await read(tree({ 'list.csv': 'a.wav,awb\nb.wav,AWB\nc.wav,slt' }), 'list.csv', warnings);
    expect(warnings).toEqual([expect.stringMatching(/^awb and AWB differ/)]);
  });

  it('refuses a list past each limit', async () => {
    await expect(readList('a\n'.repeat(LIST_LIMITS.entries))).rejects.toThrow(/2,000,000 entries/);
    await expect(readList(','.repeat(LIST_LIMITS.charactersPerLine + 1))).rejects.toThrow(
      /in a line/,
    );
    const root = tree(['list.csv']);
    truncateSync(join(root, 'list.csv'), LIST_LIMITS.bytes + 1);
    await expect(read(root, 'list.csv')).rejects.toMatchObject({ code: 'limit-exceeded' });
  });
});

it("makes one clip of a file's stretches, to be read in one pass", () => {
  const parts = [{ start: 1, end: 2 }, { file: 'b.wav' }, { end: 9 }, { start: 20 }];
  expect(clipsOf(parts.map((part) => ({ speaker: 'awb', file: 'a.wav', ...part })))).toEqual([
    {
      audio: 'a.wav',
      ranges: [
        { start: 1, end: 2 },
        { start: 0, end: 9 },
      ],
    },
    { audio: 'a.wav', start: 20 },
    { audio: 'b.wav' },
  ]);
});

describe('a Kaldi folder', () => {
  const folder = { 'wav.scp': 'u1 my audio/1.wav\r\nu2\tu2.wav\n', utt2spk: 'u1 awb\n\nu2 slt' };

  it('joins paths to speakers', async () => {
    expect(await read(tree(folder))).toEqual([
      { id: 'u1', speaker: 'awb', file: 'my audio/1.wav' },
      { id: 'u2', speaker: 'slt', file: 'u2.wav' },
    ]);
  });

  it('cuts recordings into segments', async () => {
    const root = tree({ ...folder, 'wav.scp': 'r r.wav', segments: 'u1 r 0 2.5\nu2 r 3 -1' });
    expect(await read(root)).toEqual([
      { id: 'u1', speaker: 'awb', file: 'r.wav', start: 0, end: 2.5, recording: 'r' },
      { id: 'u2', speaker: 'slt', file: 'r.wav', start: 3, recording: 'r' },
    ]);
  });

  it("makes a clip of each segment's channel, which counts from 0", async () => {
    const root = tree({ ...folder, 'wav.scp': 'r r.wav', segments: 'u1 r 0 2 0\nu2 r 0 2 1' });
    expect(clipsOf(await read(root)).map(({ channel }) => channel)).toEqual([1, 2]);
  });

  it('finds paths written from the working directory, as recipes write them', async () => {
    const audio = relative('.', join(tree(['1.wav']), '1.wav'));
    const root = tree({ 'a/b/c/d/e/wav.scp': `u1 ${audio}`, 'a/b/c/d/e/utt2spk': 'u1 awb' });
    expect(await readCorpus(join(root, 'a/b/c/d/e'))).toMatchObject([{ file: audio }]);
  });

  it.each<[Record<string, string>, RegExp]>([
    [{ 'wav.scp': 'u1 a.wav\nu2 sox b.sph -t wav - | ' }, /line 2: this is a shell command/],
    [{ 'wav.scp': 'u1 a.wav' }, /utt2spk, line 3: "u2" is not in wav.scp/],
    [{ utt2spk: 'u1 awb' }, /wav.scp, line 2: "u2" is not in utt2spk/],
    [{ utt2spk: 'u1 awb\nu2 slt\nu1 rms' }, /line 3: "u1" is already on line 1/],
  ])('names the fault in %j', async (change, message) => {
    await expect(read(tree({ ...folder, ...change }))).rejects.toThrow(message);
  });
});

const rttmLine = (start: number, duration: number, speaker: string, id = 'call') =>
  `SPEAKER ${id} 1 ${start} ${duration} <NA> <NA> ${speaker} <NA> <NA>\n`;

describe('an RTTM file', () => {
  it('gives the stretches in which a named person speaks alone', async () => {
    const turns = [rttmLine(0, 3, 'awb'), rttmLine(3, 7, 'awb'), rttmLine(8, 4, 'slt')];
    const rttm = [...turns, rttmLine(11, 5, 'unknown'), rttmLine(0, 1, 'rms', 'lost')].join('');
    expect(await read(tree({ 'a.rttm': rttm, 'audio/call.FLAC': '' }), 'a.rttm')).toEqual([
      { speaker: 'awb', file: 'audio/call.FLAC', start: 0, end: 8, recording: 'call' },
      { speaker: 'slt', file: 'audio/call.FLAC', start: 10, end: 11, recording: 'call' },
      { speaker: 'rms', file: 'lost.wav', start: 0, end: 1, recording: 'lost' },
    ]);
  });

  it('keeps speech that overlaps on another channel', async () => {
    const rttm = rttmLine(0, 3, 'awb') + rttmLine(1, 3, 'slt').replace('call 1', 'call 2');
    expect(await read(tree({ 'a.rttm': rttm }), 'a.rttm')).toMatchObject([
      { speaker: 'awb', start: 0, end: 3, channel: 1 },
      { speaker: 'slt', start: 1, end: 4, channel: 2 },
    ]);
  });

  it.each([
    'speaker-1',
    'voice-12',
    'unknown-2',
    'SPEAKER_00',
    'spk0',
    '1',
    'speaker_B',
    'cluster0',
  ])('takes %s for no name', async (label) => {
    const anonymous = rttmLine(2, 5, label);
    const root = tree({ 'a.rttm': anonymous, 'b.rttm': anonymous + rttmLine(0, 3, 'awb') });
    await expect(read(root, 'a.rttm')).rejects.toThrow(/names nobody/);
    const warnings: string[] = [];
    expect(await read(root, 'b.rttm', warnings)).toMatchObject([{ speaker: 'awb', end: 2 }]);
    expect(warnings).toEqual([expect.stringContaining(label)]);
  });

  it('does not guess between namesakes', async () => {
    const root = tree({ 'a.rttm': rttmLine(0, 3, 'awb'), 'x/call.wav': '', 'y/call.wav': '' });
    await expect(read(root, 'a.rttm')).rejects.toThrow(
      /call could be .*x.call.wav or .*y.call.wav/,
    );
  });
});

describe('a trial list', () => {
  const trials = (text: string) => readTrials(join(tree({ trials: text }), 'trials'));

  it.each([
    '1 a/1.wav a/2.wav\n0 1 b\\2.wav\n',
    '# key\r\na/1.wav a/2.wav TARGET\n1\tb/2.wav nontarget',
  ])('reads %j', async (text) => {
    expect(await trials(text)).toEqual([
      { enroll: 'a/1.wav', test: 'a/2.wav', target: true },
      { enroll: '1', test: 'b/2.wav', target: false },
    ]);
  });

  it('names a line with no answer', async () => {
    await expect(trials('a b target\na c')).rejects.toThrow(/line 2: expected .* not "a c"/);
  });
});

it('reads times as people write them, and nothing else', () => {
  const times = ['75.5', '75,5', '1:15.5', '0:01:15,5', '7.55e1', '75.5 s'];
  expect(times.map(parseSeconds)).toEqual(times.map(() => 75.5));
  expect(['1,200.5', '1.200,5', '1\u00a0200,5'].map(parseSeconds)).toEqual([
    1200.5, 1200.5, 1200.5,
  ]);
  const others = ['', '-1', '1:75', '1,250', '0x10', '1e999', 'Infinity', '1.2.3'];
  expect(others.map(parseSeconds)).toEqual(others.map(() => undefined));
});

describe('a mutated list', () => {
  const valid: Record<string, string> = {
    'list.csv': 'Title\npath,speaker,start,end\n"a, b.wav",awb,0:01,2.5\nc.wav,slt,,\n',
    'a.rttm': rttmLine(0, 3, 'awb') + rttmLine(2, 4.5, 'slt'),
    'wav.scp': 'r1 a.wav\nr2 b.wav\n',
    utt2spk: 'u1 awb\nu2 slt\n',
    segments: 'u1 r1 0 2.5\nu2 r2 3 -1\n',
    trials: 'a b target\n0 a c\n',
  };
  const insertion = fc.oneof(
    fc.uint8Array({ maxLength: 2 }),
    fc.constantFrom(...'",;\t\n |-.:e9%\\', '1e308', '').map((text) => Buffer.from(text)),
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(6), insertion), { minLength: 1, maxLength: 4 });

  it.each(Object.keys(valid))('%s gives sound entries or a typed error', async (name) => {
    const root = tree(valid);
    const path = join(root, name);
    const property = fc.asyncProperty(edits, async (list) => {
      let bytes = Buffer.from(valid[name]);
      for (const [place, cut, added] of list) {
        const at = place % (bytes.length + 1);
        bytes = Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + cut)]);
      }
      writeFileSync(path, bytes);
      const result = await (
        name === 'trials' ? readTrials(path) : readCorpus(/csv|rttm/.test(name) ? path : root)
      ).catch((error: unknown) => error);
      if (!Array.isArray(result)) return void expect(result).toBeInstanceOf(WhospokeError);
      for (const { start = 0, end = Infinity } of result) expect(end).toBeGreaterThan(start);
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });
});

describe('finding transcripts', () => {
  it('gives none to namesakes from different folders, which it could be either of', async () => {
    const root = tree(['a/ep.mp3', 'b/ep.mp3', 'b/end.mp3', 'words/ep.srt', 'words/end.srt']);
    const recordings = ['a/ep.mp3', 'b/ep.mp3', 'b/end.mp3'].map((name) => join(root, name));
    for (const roots of [recordings, [join(root, 'a'), join(root, 'b')]]) {
      const found = await findTranscripts(recordings, { folder: join(root, 'words'), roots });
      expect([...found]).toEqual([[recordings[2], join(root, 'words/end.srt')]]);
    }
  });

  it('does not take another recording’s for one in a language', async () => {
    const root = tree(['show.mp3', 'show.two.mp3', 'show.two.srt']);
    const found = await findTranscripts(await findAudioFiles([root]));
    expect([...found.keys()]).toEqual([join(root, 'show.two.mp3')]);
  });
});
