import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { WhospokeError } from '@whospoke/pipeline';
import { MAX_ANNOTATION_CHARACTERS, parseRttm, parseUem } from '@whospoke/pipeline/formats';

const RTTM = `SPEAKER call 1 0.1 0.2 <NA> <NA> awb <NA> <NA>
SPEAKER call 1 0.3 2 <NA> <NA> unknown <NA> <NA>
SPEAKER memo 1 4 1.5 <NA> <NA> slt <NA> <NA>
`;
const UEM = 'call 1 0 10.5\ncall 1 20 30\nmemo 1 1 2\n';

describe('RTTM', () => {
  it("gives each recording's turns", () => {
    expect(Object.fromEntries(parseRttm(RTTM))).toEqual({
      call: [
        { start: 0.1, end: 0.3, speaker: 'awb' },
        { start: 0.3, end: 2.3, speaker: null },
      ],
      memo: [{ start: 4, end: 5.5, speaker: 'slt' }],
    });
  });

  it.each(
    Object.entries({
      'a byte order mark and CRLF': `\ufeff${RTTM.replaceAll('\n', '\r\n')}`,
      'bare CR': RTTM.replaceAll('\n', '\r'),
      'tabs and padding': RTTM.replaceAll(' ', ' \t '),
      'comments and other kinds of line': `;; a\n# b\n\nSPKR-INFO call 1 <NA> <NA> <NA> unknown awb <NA>\n${RTTM}`,
      'nine fields': RTTM.replaceAll(' <NA>\n', '\n'),
      'a confidence': RTTM.replace('awb <NA>', 'awb 0.93'),
      'decimal commas': RTTM.replaceAll('.', ','),
      'lower case': RTTM.toLowerCase(),
      'lines out of order': RTTM.split('\n').reverse().join('\n'),
      'an empty turn': `${RTTM}SPEAKER call 1 9 0 <NA> <NA> rms <NA> <NA>`,
    }),
  )('reads the same with %s', (_, text) => {
    expect(parseRttm(text)).toEqual(parseRttm(RTTM));
  });

  it.each([
    ['SPEAKER call 1 0 1', /fields/],
    ['SPEAKER call 1 0 1 <NA> <NA> two words <NA> <NA>', /space/],
    ['SPEAKER call 1 0 1 <NA> <NA> two words <NA>', /space/],
    ['SPEAKER call 1 0 -1 <NA> <NA> awb <NA> <NA>', /duration/],
    ['SPEAKER call 1 1e999 1 <NA> <NA> awb <NA> <NA>', /onset/],
    ['SPEAKER call 1 0:30 1 <NA> <NA> awb <NA> <NA>', /onset/],
    ['SPEAKER call 1 0 1 <NA> <NA> <NA> <NA> <NA>', /speaker/],
    ['start,end,speaker', /SPEAKER/],
  ])('names the line and the fault of bad row %#', (row, fault) => {
    expect(() => parseRttm(RTTM + row)).toThrow(/^RTTM, line 4: /);
    expect(() => parseRttm(RTTM + row)).toThrow(fault);
  });

  it.each([
    ['1', '1', undefined, undefined],
    ['0', '0', undefined, undefined],
    ['1', '2', 1, 2],
    ['0', '1', 1, 2],
    ['B', 'A', 2, 1],
  ])('takes channels %s and %s as %s and %s', (first, second, ...channels) => {
    const text = RTTM.replace('call 1 0.1', `call ${first} 0.1`).replace(
      'call 1 0.3',
      `call ${second} 0.3`,
    );
    expect(
      parseRttm(text)
        .get('call')
        ?.map(({ channel }) => channel),
    ).toEqual(channels);
  });

  it("keeps another program's name that only looks percent-encoded", () => {
    expect(parseRttm(RTTM.replace('slt', '50%ff')).get('memo')?.[0].speaker).toBe('50%ff');
  });
});

describe('UEM', () => {
  it("gives each recording's stretches", () => {
    expect(parseUem(UEM).get('call')).toEqual([
      { start: 0, end: 10.5 },
      { start: 20, end: 30 },
    ]);
  });

  it('refuses a stretch that runs backwards, and RTTM', () => {
    expect(() => parseUem('call 1 5 4')).toThrow('UEM, line 1: it ends before it starts');
    expect(() => parseUem(RTTM)).toThrow('file channel start end');
  });
});

describe.each([
  ['RTTM', parseRttm, RTTM],
  ['UEM', parseUem, UEM],
])('%s text', (_, parse, valid) => {
  it('is refused past the limit', () => {
    expect(() => parse('\n'.repeat(MAX_ANNOTATION_CHARACTERS + 1))).toThrow(
      expect.objectContaining({ code: 'limit-exceeded' }),
    );
  });

  it('gives sound times or a typed error, however it is mutated', () => {
    const insert = fc.oneof(
      fc.constantFrom('', ' ', '\n', '-', '.', 'e9', '%', '%c3', '\0', 'NaN', '__proto__'),
      fc.string({ unit: 'binary', maxLength: 3 }),
    );
    const edits = fc.array(fc.tuple(fc.nat(valid.length), fc.nat(6), insert), { maxLength: 4 });
    fc.assert(
      fc.property(edits, (edits) => {
        const text = edits.reduce(
          (text, [at, cut, added]) => text.slice(0, at) + added + text.slice(at + cut),
          valid,
        );
        try {
          const spans = [...parse(text).values()].flat();
          return spans.every(({ start, end }) => start >= 0 && end >= start && end < Infinity);
        } catch (error) {
          return error instanceof WhospokeError && error.code === 'invalid-list';
        }
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});
