import { Intervals, type Span } from '@whospoke/pipeline';
import fc from 'fast-check';
import { expect, it } from 'vitest';

const SECONDS = Array.from({ length: 40 }, (_, second) => second);
const span = fc
  .tuple(fc.nat(30), fc.nat(8))
  .map(([start, length]) => ({ start, end: start + length }));
const spans = fc.array(span, { maxLength: 6 });
const covers = (spans: readonly Span[], second: number) =>
  spans.some(({ start, end }) => start <= second && second < end);

it('agrees with counting seconds one by one', () => {
  const check = (set: Intervals, holds: (second: number) => boolean) => {
    expect(SECONDS.filter((second) => covers(set.spans, second))).toEqual(SECONDS.filter(holds));
    expect(set.duration).toBe(SECONDS.filter(holds).length);
    set.spans.forEach(({ start, end }, i) => {
      expect(start < end && start > (set.spans[i - 1]?.end ?? -1)).toBe(true);
    });
  };
  fc.assert(
    fc.property(spans, spans, spans, span, (a, b, c, window) => {
      const [x, y, z] = [a, b, c].map((own) => Intervals.of(own));
      check(x.union(y), (t) => covers(a, t) || covers(b, t));
      check(x.intersection(y), (t) => covers(a, t) && covers(b, t));
      check(x.difference(y), (t) => covers(a, t) && !covers(b, t));
      check(x.crop(window), (t) => covers(a, t) && covers([window], t));
      check(x.gaps(window), (t) => !covers(a, t) && covers([window], t));
      check(
        Intervals.overlap([x, y, z]),
        (t) => [a, b, c].filter((own) => covers(own, t)).length > 1,
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});

it('bridges short gaps, and measures the distance to a moment', () => {
  const set = Intervals.of(
    [0, 1.5, 5].map((start) => ({ start, end: start + 1 })),
    0.5,
  );
  expect(set.spans).toEqual([
    { start: 0, end: 2.5 },
    { start: 5, end: 6 },
  ]);
  expect([1, 3, 4.75, 8].map((time) => set.distanceTo(time))).toEqual([0, 0.5, 0.25, 2]);
});
