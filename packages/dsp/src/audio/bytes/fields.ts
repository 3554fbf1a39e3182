export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** A short signature or identifier, one character per byte. */
export function ascii(bytes: Uint8Array, offset: number, length: number): string {
  return String.fromCharCode(...bytes.subarray(offset, offset + length));
}

/** A big-endian unsigned integer of any width, exact up to 2^53. */
export function bigEndian(bytes: Uint8Array, offset = 0, length = bytes.length - offset): number {
  let value = 0;
  for (let i = offset; i < offset + length; i++) value = value * 256 + bytes[i];
  return value;
}

/** The byte-wise table of a CRC that shifts the most significant bit out first. */
export function crcTable(bits: 8 | 16 | 32, polynomial: number): Int32Array {
  return Int32Array.from({ length: 256 }, (_, byte) => {
    let crc = byte << 24;
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc < 0 ? polynomial << (32 - bits) : 0);
    return crc;
  });
}

/** Continues `initial` over the bytes. A CRC narrower than 32 bits sits in the high bits. */
export function crc(table: Int32Array, bytes: Uint8Array, initial = 0): number {
  let value = initial;
  for (let i = 0; i < bytes.length; i++) value = (value << 8) ^ table[(value >>> 24) ^ bytes[i]];
  return value;
}
