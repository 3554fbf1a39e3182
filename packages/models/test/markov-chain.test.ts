import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chainLogLikelihood, trainMarkovChain, type MarkovChain } from '../src/index.js';
import { difference, sum } from './data.js';

const STATES = [0, 1, 2, 3, 4];
const sequences = fc.uint32Array({ max: 4, maxLength: 30 });
const transitionsFrom = (chain: MarkovChain, from: number) =>
  Array.from(chain.logFrequencies, (_, to) =>
    Math.exp(chainLogLikelihood(chain, Uint32Array.of(to), from)),
  );

test('with next to no smoothing, probabilities are ratios of counts within each sequence', () => {
  const chain = trainMarkovChain([Uint32Array.of(0, 0, 1, 0, 1, 2), Uint32Array.of(0, 2, 2)], {
    states: 3,
    smoothing: 1e-9,
  });
  expect(difference(transitionsFrom(chain, 0), [1 / 4, 2 / 4, 1 / 4])).toBeLessThan(1e-6);
  expect(difference(transitionsFrom(chain, 1), [1 / 2, 0, 1 / 2])).toBeLessThan(1e-6);
  expect(difference(transitionsFrom(chain, 2), [0, 0, 1])).toBeLessThan(1e-6);
});

test('smoothing is shared out by how often each state is visited', () => {
  // Frequencies are 3.5/5 and 1.5/5. State 0 was left twice for itself and once for state 1.
  const chain = trainMarkovChain([Uint32Array.of(0, 0, 0, 1)], { states: 2, smoothing: 2 });
  expect(difference(transitionsFrom(chain, 0), [3.4 / 5, 1.6 / 5])).toBeLessThan(1e-6);
  expect(difference(transitionsFrom(chain, 1), [0.7, 0.3])).toBeLessThan(1e-6);
});

test('every transition is possible, and those from a state sum to 1', () => {
  fc.assert(
    fc.property(fc.array(sequences, { maxLength: 3 }), (training) => {
      const chain = trainMarkovChain(training, { states: STATES.length });
      for (const from of STATES) {
        expect(Math.min(...transitionsFrom(chain, from))).toBeGreaterThan(0);
        expect(sum(transitionsFrom(chain, from))).toBeCloseTo(1, 5);
      }
    }),
    { seed: 1 },
  );
});

test('a sequence scores the same in two pieces', () => {
  fc.assert(
    fc.property(sequences, sequences, sequences, (training, head, tail) => {
      const chain = trainMarkovChain([training], { states: STATES.length });
      const pieces = chainLogLikelihood(chain, head) + chainLogLikelihood(chain, tail, head.at(-1));
      expect(pieces).toBeCloseTo(chainLogLikelihood(chain, Uint32Array.of(...head, ...tail)), 8);
    }),
    { seed: 2 },
  );
});

test('a state outside the chain is refused', () => {
  expect(() => trainMarkovChain([Uint32Array.of(2)], { states: 2 })).toThrow('No state 2');
  const chain = trainMarkovChain([], { states: 2 });
  expect(() => chainLogLikelihood(chain, Uint32Array.of(5))).toThrow('No state 5');
});
