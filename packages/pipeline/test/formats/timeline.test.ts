import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  TIMELINE_FORMATS,
  clockTime,
  formatTimeline,
  parseRttm,
  timelineOf,
  type TimelineFormat,
} from '@whospoke/pipeline/formats';

const turns = [
  { start: 0.4, end: 5.1, speaker: 'awb' },
  { start: 5.1, end: 6, speaker: null },
  { start: 3599.96, end: 3661.5, speaker: 'slt' },
];
const timeline = timelineOf(turns, 3700);
const written = (format: TimelineFormat) => formatTimeline(timeline, format, { name: 'call' });

/** A second for each name. */
const naming = (names: string[], format: TimelineFormat) =>
  formatTimeline(
    timelineOf(
      names.map((speaker, start) => ({ start, end: start + 1, speaker })),
      names.length,
    ),
    format,
    { name: names[0] },
  );

describe('a timeline is written as', () => {
  it('text, with talk times', () => {
    expect(written('text').split('\n')).toEqual([
      '   0:00.4 -    0:05.1  awb',
      '   0:05.1 -    0:06.0  unknown',
      '1:00:00.0 - 1:01:01.5  slt',
      '',
      'Talk time in 1:01:40.0',
      '   1:01.5       91.7%  slt  (1 turn, longest 1:01.5)',
      '   0:04.7        7.0%  awb  (1 turn, longest 0:04.7)',
      '   0:00.9        1.3%  unknown  (1 turn, longest 0:00.9)',
      '',
    ]);
  });

  it('JSON, where an unknown voice is null', () => {
    expect(JSON.parse(written('json'))).toMatchObject({
      duration: 3700,
      turns,
      speakers: [
        { speaker: 'slt', seconds: 61.54, share: 0.917 },
        { speaker: 'awb', seconds: 4.7, share: 0.07 },
        { speaker: null, seconds: 0.9, share: 0.013 },
      ],
    });
  });

  it('events, with the summary last', () => {
    const events = written('events')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(events.slice(0, 2)).toMatchObject([
      { type: 'start', start: 0.4, speaker: 'awb' },
      { type: 'turn', ...turns[0] },
    ]);
    expect(events.slice(6)).toEqual([{ type: 'summary', ...timeline }]);
  });

  it.each([
    [
      'rttm',
      'SPEAKER call 1 0.400 4.700 <NA> <NA> awb <NA> <NA>\nSPEAKER call 1 5.100 0.900 <NA> <NA> unknown <NA> <NA>\n',
    ],
    ['csv', 'start,end,duration,speaker,voice,id,confidence\n0.4,5.1,4.7,awb,v1,v1-400,1\n'],
    ['srt', '1\n00:00:00,400 --> 00:00:05,100\nawb\n\n2\n'],
    ['audacity', '0.400\t5.100\tawb\n5.100\t6.000\tunknown\n'],
    ['vtt', 'WEBVTT\n\n00:00:00.400 --> 00:00:05.100\n<v awb>awb\n\n'],
  ] as const)('%s', (format, beginning) => {
    expect(written(format).slice(0, beginning.length)).toBe(beginning);
  });

  it.each(TIMELINE_FORMATS)('%s when there is no audio at all', (format) => {
    const waveform = { secondsPerPeak: 0.001, peaks: [] };
    const text = formatTimeline(timelineOf([], 0), format, { name: 'empty', waveform });
    expect(text).not.toMatch(/NaN|undefined|Infinity/);
  });
});

describe('two strangers who talk over a speaker', () => {
  const talk = timelineOf(
    [
      { start: 0, end: 10, speaker: 'awb' },
      { start: 2, end: 4, speaker: null, voice: 'v7' },
      { start: 3, end: 5, speaker: null, voice: 'v8' },
      { start: 9, end: 12, speaker: null, voice: 'v7' },
    ],
    12,
  );
  const as = (format: TimelineFormat) => formatTimeline(talk, format, { name: 'call' });

  it('each have a row of talk time', () => {
    expect(talk.speakers.map(Object.values)).toEqual([
      // speaker, seconds, share, voice, turns, longest turn, overlap
      ['awb', 10, 0.588, 'v1', 1, 10, 4],
      [null, 5, 0.294, 'v7', 2, 3, 3],
      [null, 2, 0.118, 'v8', 1, 2, 2],
    ]);
  });

  it('are all unknown in RTTM', () => {
    expect(as('rttm').match(/unknown\S*/g)).toEqual(['unknown', 'unknown', 'unknown']);
  });

  it.each(['srt', 'audacity'] as const)('stay apart in %s', (format) => {
    expect(as(format).match(/unknown\S*/g)).toEqual(['unknown', 'unknown-2', 'unknown']);
  });

  it('each have a lane', () => {
    expect(as('html').match(/(?<=Turns of )[^"]+/g)).toEqual(['awb', 'unknown', 'unknown-2']);
  });

  it('give events in order of time', () => {
    const events = as('events')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const times = events.slice(0, -1).map(({ start, end = start }) => end);
    expect(times).toEqual([0, 2, 3, 4, 5, 9, 10, 12]);
  });
});

it('marks a saved CSV as UTF-8 where Excel needs that', () => {
  const firstOf = (speaker: string, saved: boolean) =>
    formatTimeline(timelineOf([{ start: 0, end: 1, speaker }], 1), 'csv', { name: '', saved })[0];
  expect([firstOf('Zoë', true), firstOf('Zoe', true), firstOf('Zoë', false)]).toEqual([
    '\ufeff',
    's',
    's',
  ]);
});

describe('names stay text', () => {
  it.each(TIMELINE_FORMATS.filter((format) => format !== 'html'))(
    'on a terminal, in %s',
    (format) => {
      expect(naming(['a\x1b[2J\x9b2J\r\u202e'], format).replace(/[\t\n]/g, '')).not.toMatch(
        /[\p{Cc}\u202e]/u,
      );
    },
  );

  it('in RTTM, where any names keep ten fields and come back as they were', () => {
    const unit = fc.constantFrom(...'a_ %20\t\n\u00a0\u2028"<ë;#', '%20', '<NA>');
    const names = fc.array(fc.string({ unit, minLength: 1 }), { minLength: 1 });
    fc.assert(
      fc.property(names, (names) => {
        const rttm = naming(names, 'rttm');
        for (const line of rttm.trim().split('\n')) expect(line.split(/\s+/)).toHaveLength(10);
        expect(
          parseRttm(rttm)
            .get(names[0])
            ?.map(({ speaker }) => speaker),
        ).toEqual(names);
      }),
      { seed: 1 },
    );
  });

  it('in a spreadsheet', () => {
    const csv = naming(['=1+1', '@SUM(A1)', '-2', 'a, "b"', 'a;=1'], 'csv');
    const rows: { speaker: string }[] = parse(csv, { columns: true });
    expect(rows.map(({ speaker }) => speaker)).toEqual([
      "'=1+1",
      "'@SUM(A1)",
      "'-2",
      'a, "b"',
      'a;=1',
    ]);
    expect(csv).toContain('"a;=1"');
  });

  it('in subtitles', () => {
    expect(naming(['<b>R&D --> x'], 'vtt')).toContain('<v &lt;b&gt;R&amp;D --&gt; x>');
  });

  it.each(['text', 'audacity', 'vtt', 'srt'] as const)('in %s, controls included', (format) => {
    expect(naming(['a\x1b[2J\tb\n\u202ec'], format)).toContain(
      'a\\u{1b}[2J\\u{9}b\\u{a}\\u{202e}c',
    );
  });

  it('in the page', () => {
    const page = naming(['"><img src=x onerror=alert(1)>', '</title><script>'], 'html');
    expect(page).not.toMatch(/<img|<script/);
    expect(page).toContain('&#60;img src=x onerror=alert(1)&#62;');
  });
});

it.each([
  [0, '0:00.0'],
  [59.96, '1:00.0'],
  [600, '10:00.0'],
  [100 * 3600, '100:00:00.0'],
])('shows %d seconds as %s', (seconds, text) => {
  expect(clockTime(seconds)).toBe(text);
});
