/** The parts end to end. A lone part is returned itself, not copied. */
export function join<T extends Uint8Array | Float32Array>(
  Type: new (length: number) => NoInfer<T>,
  parts: readonly T[],
): T {
  const filled = parts.filter((part) => part.length > 0);
  if (filled.length === 1) return filled[0];
  const joined = new Type(filled.reduce((length, part) => length + part.length, 0));
  let offset = 0;
  for (const part of filled) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}
