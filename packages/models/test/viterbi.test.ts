import { Random, viterbi, zeros } from '@whospoke/models';
import { expect, it } from 'vitest';

const [STEPS, STATES] = [6, 3];

it('finds the best of all paths', () => {
  const random = new Random(1);
  const paths = Array.from({ length: STATES ** STEPS }, (_, code) =>
    [...code.toString(STATES).padStart(STEPS, '0')].map(Number),
  );
  for (let trial = 0; trial < 30; trial++) {
    const data = new Float32Array(STEPS * STATES).map(() => random.normal());
    const penalties = Array.from({ length: STEPS }, () => random.below(4) / 2);
    const worth = (path: number[]) =>
      path.reduce((total, state, step) => {
        const switches = step > 0 && state !== path[step - 1];
        return total + data[step * STATES + state] - (switches ? penalties[step] : 0);
      }, 0);
    const found = viterbi({ rows: STEPS, columns: STATES, data }, penalties);
    expect(worth(found)).toBeCloseTo(Math.max(...paths.map(worth)), 9);
  }
});

it('avoids an impossible state, whatever the switch costs', () => {
  const data = new Float32Array([9, 0, -Infinity, 0, 9, 0]);
  expect(viterbi({ rows: 3, columns: 2, data }, [0, 5, 5])).toEqual([0, 1, 0]);
});

it('has an empty path for no steps', () => {
  expect(viterbi(zeros(0, 2), [])).toEqual([]);
});
