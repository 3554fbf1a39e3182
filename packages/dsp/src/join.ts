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

/** Blocks of channels end to end, with as many channels as the first block has. */
export function joinChannels(blocks: readonly Float32Array[][]): Float32Array[] {
  const partsOf = (channel: number): Float32Array[] => blocks.map((block) => block[channel]);
  return (blocks.at(0) ?? []).map((_, channel) => join(Float32Array, partsOf(channel)));
}
