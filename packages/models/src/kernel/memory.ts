/**
 * The kernel's memory is a cache of resident operands, followed by scratch space for the call in
 * progress. Nothing lives only there: a full cache is emptied, and operands still in use come back
 * on their next call. So nothing needs freeing, and the bound does not wait on the garbage collector.
 */
import { kernel, roundUp } from './instance.js';

const PAGE_BYTES = 65_536;
const CACHE_LINE_BYTES = 64;
/** The cache holds this much, plus a few times its largest operand. */
const CACHE_BYTES = 32 * 2 ** 20;
const CACHED_LARGE_OPERANDS = 3;

interface Cache {
  end: number;
  largest: number;
  readonly addresses: WeakMap<object, number>;
}

const cacheStart = roundUp(kernel.firstFreeAddress(), CACHE_LINE_BYTES);
let cache = emptyCache();

function emptyCache(): Cache {
  return { end: cacheStart, largest: 0, addresses: new WeakMap() };
}

/** Room for one call, valid until the next `Scratch` or `residentAddress`. */
export class Scratch {
  private end = cache.end;

  /** The address of room for `length` 32-bit values, and a vector more for loops to overrun. */
  take(length: number): number {
    const address = this.end;
    this.end += paddedBytes(length);
    const missing = this.end - kernelMemoryBytes();
    if (missing > 0) kernel.memory.grow(Math.ceil(missing / PAGE_BYTES));
    return address;
  }

  /** The address of a copy of `values`. */
  copy(values: Float32Array): number {
    const address = this.take(values.length);
    floatsAt(address, values.length).set(values);
    return address;
  }
}

/** Where `owner` keeps `length` 32-bit values. `upload` writes them if they are not there. */
export function residentAddress(
  owner: object,
  length: number,
  upload: (scratch: Scratch) => number,
): number {
  const cached = cache.addresses.get(owner);
  if (cached !== undefined) return cached;
  const bytes = paddedBytes(length);
  const limit = CACHE_BYTES + CACHED_LARGE_OPERANDS * Math.max(cache.largest, bytes);
  if (cache.end + bytes > limit) cache = emptyCache();
  const address = upload(new Scratch());
  cache.end = address + bytes;
  cache.largest = Math.max(cache.largest, bytes);
  cache.addresses.set(owner, address);
  return address;
}

/** A view of kernel memory, valid until more is taken. */
export function floatsAt(address: number, length: number): Float32Array {
  return new Float32Array(kernel.memory.buffer, address, length);
}

/**
 * The size of the kernel's memory. It follows the largest operands, not how many came and went.
 *
 * @example
 * console.log(`${kernelMemoryBytes() / 2 ** 20} MiB`);
 */
export function kernelMemoryBytes(): number {
  return kernel.memory.buffer.byteLength;
}

function paddedBytes(length: number): number {
  return roundUp(4 * length + 16, CACHE_LINE_BYTES);
}
