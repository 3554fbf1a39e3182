/** The indices of the `count` highest values, highest first. Equal values keep their order. */
export function highest(values: Float32Array, count: number): number[] {
  const best = new Int32Array(Math.min(count, values.length));
  let size = 0;
  // Once the list is full, nearly every value is dismissed by one comparison with its last.
  let last = NaN;
  for (let i = 0; i < values.length && best.length > 0; i++) {
    const value = values[i];
    if (value <= last || Number.isNaN(value)) continue;
    let place = 0;
    for (let end = size; place < end;) {
      const middle = (place + end) >> 1;
      if (values[best[middle]] >= value) place = middle + 1;
      else end = middle;
    }
    if (size < best.length) size++;
    best.copyWithin(place + 1, place, size - 1);
    best[place] = i;
    if (size === best.length) last = values[best[size - 1]];
  }
  return Array.from(best.subarray(0, size));
}
