import type { Turn } from '@whospoke/pipeline';
import {
  measureDetection,
  measureIdentification,
  measureThresholds,
  scoreDiarization,
  type ScoringOptions,
} from '@whospoke/pipeline/evaluate';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';

const trials = (targets: number[], nontargets: number[]) => ({
  targets: Float32Array.from(targets),
  nontargets: Float32Array.from(nontargets),
});
const sum = (values: readonly number[]) => values.reduce((a, b) => a + b, 0);
const share = <T>(items: T[], holds: (item: T) => boolean) =>
  items.filter(holds).length / items.length;

describe('detection', () => {
  it.each([
    [[3, 4], [1, 2], 0],
    [[1, 2], [3, 4], 1],
    [[2, 5, 6, 7], [0, 1, 1, 3], 0.25],
    [[1, 1], [1, 1, 1], 0.5],
    [[-Infinity, 5], [1, 2], 0.5],
  ])('gives targets %j and nontargets %j an equal error rate of %d', (targets, nontargets, eer) => {
    expect(measureDetection(trials(targets, nontargets)).eer).toBeCloseTo(eer, 12);
  });

  it('agrees with trying every threshold, ties included', () => {
    const scores = fc.array(fc.integer({ min: -8, max: 8 }), { minLength: 1, maxLength: 60 });
    fc.assert(
      fc.property(scores, scores, (raw, nontargets) => {
        const targets = raw.map((score) => score + 6);
        const rates = [...targets, ...nontargets, Infinity].map((threshold) => [
          share(targets, (score) => score < threshold),
          share(nontargets, (score) => score >= threshold),
        ]);
        const { eer, minDcf, histogram } = measureDetection(trials(targets, nontargets));
        for (const { targetPrior: p, cost } of minDcf) {
          expect(cost).toBeCloseTo(
            Math.min(...rates.map(([miss, fa]) => p * miss + (1 - p) * fa)) / p,
            9,
          );
        }
        expect(eer).toBeLessThanOrEqual(
          Math.min(...rates.map((pair) => Math.max(...pair))) + 1e-12,
        );
        expect(eer).toBeGreaterThanOrEqual(
          Math.max(...rates.map((pair) => Math.min(...pair))) - 1e-12,
        );
        expect([sum(histogram.targets), sum(histogram.nontargets)]).toEqual([
          expect.closeTo(1),
          expect.closeTo(1),
        ]);
      }),
      { seed: 1 },
    );
  });

  it('refuses trials of one kind', () => {
    expect(() => measureDetection(trials([1], []))).toThrow(/both kinds/);
  });
});

describe('thresholds', () => {
  it('suggests the fewest misses at 1% false accepts', () => {
    const nontargets = [0.955, 0.605, ...new Array(98).fill(0.1)];
    expect(measureThresholds(trials([0.5, 0.615, 0.8, 0.99], nontargets), Number, 0.9)).toEqual({
      current: { minConfidence: 0.9, falseAccepts: 0.01, misses: 0.75 },
      suggested: { minConfidence: 0.61, falseAccepts: 0.01, misses: 0.25 },
    });
  });

  it('keeps a threshold that nothing improves on', () => {
    expect(measureThresholds(trials([0.99], [0.01]), Number, 0.9).suggested.minConfidence).toBe(
      0.9,
    );
  });

  it('never accepts a trial without speech', () => {
    expect(measureThresholds(trials([-Infinity], [0]), Math.exp, 0).current.misses).toBe(1);
  });
});

describe('identification', () => {
  const clip = (speaker: number, ...scores: number[]) => ({
    speaker,
    scores: Float32Array.from(scores),
  });
  const repeated = (count: number, speaker: number, named: number) =>
    new Array(count).fill(
      clip(speaker, ...Array.from({ length: 10 }, (_, i) => Number(i === named))),
    );
  const TEN = [...'abcdefghij'];

  it('counts a tie and a silent clip as errors, and lists who was taken for whom', () => {
    const figures = measureIdentification(
      ['awb', 'rms', 'slt'],
      [clip(0, 3, 1, 2), clip(1, 2, 1, 3), clip(1, 0, 1, 1), { speaker: 2 }],
    );
    expect(figures).toMatchObject({ clips: 4, correct: 1, accuracy: 0.25 });
    expect(figures.confusions).toEqual([
      { speaker: 'rms', mistakenFor: 'slt', clips: 2 },
      { speaker: 'slt', mistakenFor: null, clips: 1 },
    ]);
    // Against one rival of the two, the third clip wins half of the time.
    expect(figures.bySpeakerCount).toEqual([
      { speakers: 2, accuracy: 1.5 / 4 },
      { speakers: 3, accuracy: 0.25 },
    ]);
  });

  it("gives Wilson's interval for evenly spread errors, and a wider one when one speaker makes them all", () => {
    const spread = TEN.flatMap((_, i) => [...repeated(9, i, i), ...repeated(1, i, (i + 1) % 10)]);
    const bunched = TEN.flatMap((_, i) => repeated(10, i, i || 1));
    // Wilson's formula at 90%: for 100 clips, and for the 9 degrees of freedom of 10 speakers.
    expect(measureIdentification(TEN, spread).interval).toEqual([
      expect.closeTo(0.8256, 4),
      expect.closeTo(0.9448, 4),
    ]);
    expect(measureIdentification(TEN, bunched).interval).toEqual([
      expect.closeTo(0.5773, 4),
      expect.closeTo(0.9834, 4),
    ]);
  });
});

describe('diarization error', () => {
  const turn = (speaker: string, start: number, end: number) => ({ speaker, start, end });
  const score = (reference: Turn[], system: Turn[], options: ScoringOptions = {}) =>
    scoreDiarization(new Map([['call', reference]]), new Map([['call', system]]), {
      collar: 0,
      ...options,
    }).total;

  it('tells missed speech, false alarms and confusion apart', () => {
    expect(
      score([turn('a', 0, 10), turn('b', 8, 14)], [turn('x', 0, 11), turn('y', 11, 17)]),
    ).toEqual({
      speech: 16,
      missed: 2,
      falseAlarm: 3,
      confusion: 1,
      der: 6 / 16,
    });
  });

  it('scores system turns that overlap, and keeps unnamed voices apart', () => {
    const stranger = (voice, start, end) => ({ speaker: null, voice, start, end });
    const system = [stranger('v1', 0, 10), stranger('v2', 8, 15), stranger('v1', 3, 5)];
    expect(score([turn('a', 0, 10), turn('b', 8, 14)], system)).toMatchObject({
      missed: 0,
      falseAlarm: 1,
      confusion: 0,
    });
  });

  it('puts a collar where two turns of one speaker touch, and none where they overlap', () => {
    const speech = (start) =>
      score([turn('a', 0, 5), turn('a', start, 9)], [], { collar: 1 }).speech;
    expect([speech(5), speech(4)]).toEqual([5, 7]);
  });

  it('forgives a boundary within the collar', () => {
    expect(score([turn('a', 1, 5)], [turn('x', 0.75, 4.75)], { collar: 0.25 })).toMatchObject({
      speech: 3.5,
      der: 0,
    });
  });

  it('misses everything in a recording that the system lacks, and reports an id that only it has', () => {
    const turns = [turn('a', 0, 5)];
    const { total, failures } = scoreDiarization(
      new Map([['call', turns]]),
      new Map([['call.wav', turns]]),
    );
    expect(total.der).toBe(1);
    expect(failures.map(({ subject }) => subject)).toEqual(['call.wav']);
  });

  it('equals counting second by second under the best of all matchings', () => {
    const MATCHINGS = ['abc', 'acb', 'bac', 'bca', 'cab', 'cba'];
    const anyTurn = fc
      .tuple(fc.constantFrom(...'abc'), fc.nat(20), fc.nat(8))
      .map(([who, start, more]) => turn(who, start, start + 1 + more));
    const at = (turns: Turn[], time: number) =>
      new Set(
        turns
          .filter(({ start, end }) => start <= time && time < end)
          .map(({ speaker }) => speaker!),
      );
    fc.assert(
      fc.property(fc.array(anyTurn, { minLength: 1 }), fc.array(anyTurn), (reference, system) => {
        const seconds = Array.from({ length: 30 }, (_, time) => [
          at(reference, time),
          at(system, time),
        ]);
        const errors = MATCHINGS.map((matching) =>
          sum(
            seconds.map(
              ([truth, found]) =>
                Math.max(truth.size, found.size) -
                [...truth].filter((who) => found.has(matching['abc'.indexOf(who)])).length,
            ),
          ),
        );
        expect(score(reference, system).der).toBeCloseTo(
          Math.min(...errors) / sum(seconds.map(([truth]) => truth.size)),
          12,
        );
      }),
      { seed: 2, numRuns: 300 },
    );
  });
});
