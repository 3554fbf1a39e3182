import { timelineOf } from '@whospoke/pipeline/formats';
import {
  MAX_TRANSCRIPT_CHARACTERS,
  TRANSCRIPT_FORMATS,
  formatTranscript,
  labelTranscript,
  parseTranscript,
  type TranscriptFormat,
} from '@whospoke/pipeline/transcripts';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';

const timeline = timelineOf(
  [
    { start: 0, end: 2, speaker: 'Ada' },
    { start: 2, end: 4, speaker: 'Bo' },
  ],
  20,
);
const labeled = (input: unknown, on = timeline) =>
  labelTranscript(on, parseTranscript(typeof input === 'string' ? input : JSON.stringify(input)));
const said = (input: unknown, on = timeline) =>
  labeled(input, on).segments.map(({ speaker, text }) => [speaker, text]);
const written = (input: unknown, format: TranscriptFormat) =>
  formatTranscript(labeled(input), format, { name: 'show' });

/** A second for each word. */
const timed = (...words: string[]) => words.map((word, start) => ({ word, start, end: start + 1 }));
const segment = (text: string, words: object[]) => ({
  segments: [{ start: 0, end: 4, text, words }],
});

describe("Whisper's JSON", () => {
  const text = ' Hello there. Hi, you!';
  const words = timed(' Hello', ' there.', ' Hi,', ' you!');
  const bare = timed('Hello', 'there', 'Hi', 'you');
  const token = (text: string, from: number, to: number) => ({ text, offsets: { from, to } });

  it.each(
    Object.entries({
      OpenAI: segment(text, words),
      "OpenAI's API": { words: bare, segments: [{ start: 0, end: 4, text }] },
      'WhisperX, with words that have no times': segment(text, [
        { word: 'Hello' },
        bare[1],
        bare[2],
        { word: 'you' },
      ]),
      'WhisperX, with NaN': JSON.stringify(segment(text, words)).replace(
        '"start":3',
        '"start":NaN',
      ),
      'whisper.cpp': {
        transcription: [
          {
            ...token(text, 0, 4000),
            tokens: [
              ...[token('[_BEG_]', 0, 0), token(' Hello', 0, 900), token(' the', 900, 1900)],
              ...[token('re.', 1900, 2100), token(' Hi,', 2100, 3000), token(' you!', 3000, 4000)],
            ],
          },
        ],
      },
      'a list of words alone': { words },
      'a list of segments alone': segment(text, words).segments,
    }),
  )('from %s is split where the speaker changes', (_, json) => {
    expect(said(json)).toEqual([
      ['Ada', ' Hello there.'],
      ['Bo', ' Hi, you!'],
    ]);
  });

  it('keeps the fields that it does not know, and labels the list of all words', () => {
    const scored = words.map((word) => ({ ...word, score: 0.5 }));
    const segments = [{ id: 7, tokens: [1, 2], start: 0, end: 4, text, words: scored }];
    expect(labeled({ language: 'en', segments, word_segments: scored })).toMatchObject({
      language: 'en',
      turns: timeline.turns,
      segments: [
        { id: 7, tokens: [1, 2], start: 0, end: 2, words: [{ score: 0.5, speaker: 'Ada' }, {}] },
        { id: 7, start: 2, end: 4, voice: 'v2' },
      ],
      word_segments: ['Ada', 'Ada', 'Bo', 'Bo'].map((speaker) => ({ speaker, score: 0.5 })),
    });
  });

  it('is split in a language without spaces, with each mark on its own side', () => {
    const json = segment('你好。「再见」', timed('你', '好', '再', '见'));
    expect(said(json)).toEqual([
      ['Ada', '你好。'],
      ['Bo', '「再见」'],
    ]);
  });

  it('loses, changes and moves nothing, whatever the words and times', () => {
    const time = fc.option(fc.double({ min: 0, max: 6, noNaN: true }), { nil: undefined });
    const piece = fc.string({ unit: fc.constantFrom(...' ab,"好(\n\u0301😀'), maxLength: 3 });
    const items = fc.array(fc.tuple(fc.record({ word: piece, start: time, end: time }), piece));
    fc.assert(
      fc.property(items, fc.boolean(), (items, isEdited) => {
        const text = items.map(([{ word }, between]) => (isEdited ? '' : word) + between).join('');
        const { segments } = labeled(
          segment(
            text,
            items.map(([word]) => word),
          ),
        );
        expect(segments.map((part) => part.text).join('')).toBe(text);
        expect(segments.flatMap((part) => part.words?.map(({ word }) => word))).toEqual(
          items.map(([{ word }]) => word),
        );
        expect(segments.every(({ start, end }) => start <= end)).toBe(true);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

it('gives an aside to its own speaker, the sentence around it to theirs, and silence to nobody', () => {
  const talk = timelineOf(
    [
      { start: 0, end: 4, speaker: 'Ada' },
      { start: 1, end: 2, speaker: 'Bo' },
    ],
    20,
  );
  const segments = [
    ...segment('So we went home', timed('So', 'we', 'went', 'home')).segments,
    { start: 1.1, end: 1.9, text: 'Yes.' },
    { start: 4.5, end: 5, text: 'Late.' },
    { start: 15, end: 16, text: 'Thanks for watching.' },
  ];
  expect(said({ segments }, talk).map(([speaker]) => speaker)).toEqual(['Ada', 'Bo', 'Ada', null]);
});

describe('subtitles', () => {
  const srt =
    '1\n00:00:00,000 --> 00:00:02,000\nR&D <unk>\n42\n\n2\n00:00:02,500 --> 00:00:04,000\n1984\n';
  const vtt = `WEBVTT\n\n${srt.replaceAll(',', '.').replace(/^\d\n00:(.*)> 00:/gm, '$1> ')}`;

  it.each(
    Object.entries({
      SRT: srt,
      'a byte order mark and CRLF': `\ufeff${srt.replaceAll('\n', '\r\n')}`,
      'doubled CR': srt.replaceAll('\n', '\r\r\n'),
      'spaces on every line': srt.replaceAll('\n', ' \n'),
      'no empty lines': srt.replace('\n\n', '\n'),
      'an empty line after each': srt.replaceAll('\n', '\n\n'),
      'no numbers': srt.replace(/^\d\n/gm, ''),
      'loose times': srt.replace('00:00:02,500 --> 00:00:04,000', '0:0:2.5-->0:00:04'),
      'tags and a position': srt.replace('1984', '{\\an8}<font color="red"><i>1984</i></font>'),
      WebVTT: vtt,
      'escapes, voices and classes': vtt.replace(
        'R&D <unk>',
        '<v.loud Old>R&amp;D</v> <c.x>&lt;unk&gt;</c>',
      ),
      'a header, notes and ids': vtt
        .replace('WEBVTT', 'WEBVTT\nKind: captions\n\nSTYLE\n::cue {}')
        .replace('42\n', '42\n\nNOTE hm\n')
        .replace('00:02.500', 'two\n00:02.500'),
    }),
  )('are read the same with %s', (_, text) => {
    expect(labeled(text).segments).toMatchObject([
      { start: 0, end: 2, speaker: 'Ada', text: 'R&D <unk>\n42' },
      { start: 2.5, end: 4, speaker: 'Bo', text: '1984' },
    ]);
  });

  it('keep cues that have no length or are out of order', () => {
    const text = '00:03.000 --> 00:03.000\nlate\n\n00:01.000 --> 00:02.000\nearly';
    expect(said(`WEBVTT\n\n${text}`)).toEqual([
      ['Bo', 'late'],
      ['Ada', 'early'],
    ]);
  });

  it('keep their styling in the same format', () => {
    const styled =
      'WEBVTT\n\nNOTE hm\n\none\n00:00:00.000 --> 00:00:01.000 align:left\n<i>Hi</i>\n';
    const once = written(styled, 'vtt');
    expect(once).toBe(styled.replace('<i>', '<v Ada><i>'));
    expect(written(once, 'vtt')).toBe(once);
    expect(written(styled, 'srt')).toBe('1\n00:00:00,000 --> 00:00:01,000\nAda: Hi\n\n');
  });
});

it.each([
  ['\n', /empty/],
  ['Just the words.', /has no times/],
  ['1\n00:00:01,000 --> 00:61:00,000\nHi', /line 2: cannot read the times/],
  [
    '1\n00:00:01,000 --> 00:00:02,000\nHi\n\n2\n00:00:02,000 - 00:00:03,000\nHo',
    /line 6: cannot read/,
  ],
  ['{"segments": [', /not valid JSON/],
  ['{"text": "Hi"}', /verbose_json/],
  ['{"segments": [{"text": "Hi"}]}', /segments\[0\]: it has no "start"/],
  ['{"segments": [{"start": "0:01", "text": "Hi"}]}', /number of seconds/],
  [
    '{"segments": [{"start": 0, "end": 4000, "text": "Hi"}]}',
    /far longer .* 1:06:40, and the audio to 0:20/,
  ],
  ['{"segments": [{"start": 0, "end": 1e300, "text": "Hi"}]}', /far longer/],
])('names the fault in %j', (text, message) => {
  expect(() => labeled(text)).toThrow(
    expect.objectContaining({
      code: 'invalid-transcript',
      message: expect.stringMatching(message),
    }),
  );
});

it('refuses a transcript past the limit', () => {
  expect(() => parseTranscript(' '.repeat(MAX_TRANSCRIPT_CHARACTERS + 1))).toThrow(
    /over the limit/,
  );
});

describe('words stay text', () => {
  const text = '<script>a</script> *b* [c](d) &amp; -->\n\n00:01.000 --> 00:02.000';
  const json = { segments: [{ start: 0, end: 1, text }] };

  it('in WebVTT and SRT', () => {
    const [vtt, srt] = (['vtt', 'srt'] as const).map((format) => said(written(json, format)));
    expect(vtt).toEqual([['Ada', text.replace('\n\n', '\n')]]);
    expect(srt[0][1]?.replaceAll('\u2060', '')).toBe(`Ada: ${vtt[0][1]}`);
  });

  it('in Markdown and the page', () => {
    expect(written(json, 'markdown')).toContain(
      String.raw`**Ada** (0:00): \<script\>a\</script\> \*b\* \[c\](d) \&amp;`,
    );
    expect(written(json, 'html')).toContain('<p dir="auto">&#60;script&#62;a');
  });
});

it.each(TRANSCRIPT_FORMATS)('writes %s of a recording in which nobody speaks', (format) => {
  const silent = labeled({ segments: [{ start: 0, end: 1, text: 'Hm' }] }, timelineOf([], 2));
  const text = formatTranscript(silent, format, { name: 'show' });
  expect(text).toContain('Hm');
  expect(text).not.toMatch(/NaN|undefined/);
});
