/** The indices of the `count` highest values, highest first. */
export function highest(values: Float32Array, count: number): number[] {
  // The highest of all are no lower than the highest of some, so only some need sorting.
  const some = values.slice(0, Math.max(8 * count, 256)).sort();
  const cutoff = some[Math.max(0, some.length - count)];
  const indices: number[] = [];
  for (let i = 0; i < values.length; i++) if (values[i] >= cutoff) indices.push(i);
  return indices.sort((a, b) => values[b] - values[a]).slice(0, count);
}
