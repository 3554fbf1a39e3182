import fc from 'fast-check';

/** Damaged copies of a file: cut, overwritten or with a piece taken out, often in the header. */
export function mutationsOf(bytes) {
  const last = bytes.length - 1;
  const place = fc.oneof(fc.nat(Math.min(last, 120)), fc.nat(Math.min(last, 1200)), fc.nat(last));
  const edit = fc.record({
    at: place,
    kind: fc.constantFrom('overwrite', 'overwrite', 'overwrite', 'remove', 'cut'),
    length: fc.constantFrom(1, 1, 2, 4, 300),
    value: fc.oneof(fc.constantFrom(0, 127, 255), fc.nat(255)),
  });
  return fc.noBias(fc.array(edit, { minLength: 1, maxLength: 3 })).map((edits) =>
    edits.reduce((copy, { at, kind, length, value }) => {
      if (kind === 'overwrite') return copy.fill(value, at, at + length);
      if (kind === 'cut') return copy.subarray(0, at);
      return copy.copyWithin(at, at + length).subarray(0, -length);
    }, bytes.slice()),
  );
}
