import { KERNEL } from './kernel.generated.js';

const PAGE_BYTES = 65_536;
/** Loops take whole vectors, so each array is followed by at least this many bytes of zeros. */
const VECTOR_BYTES = 16;

/** The exports of assembly/index.ts, which documents them. Addresses are in bytes. */
type Kernel = Readonly<
  Record<
    'convolve' | 'window' | 'fft' | 'unpackPower' | 'filter' | 'slopes' | 'eighthRoots',
    (...parameters: number[]) => void
  >
>;

type Values = Float32Array | Float64Array | Uint32Array;

/** A kernel, and the arrays in its memory. An array's address is its `byteOffset`. */
export type Workspace<Arrays> = Readonly<Arrays> & { readonly kernel: Kernel };

let compiled: WebAssembly.Module | undefined;

/**
 * Starts a kernel whose memory holds copies of `arrays`, the first at address 0. The memory never
 * grows, as that would make V8 add a check to every access to any typed array in the program.
 */
export function workspace<Arrays extends Record<string, Values>>(
  arrays: Arrays,
): Workspace<Arrays> {
  const room = ({ byteLength }: Values): number =>
    VECTOR_BYTES * Math.ceil(byteLength / VECTOR_BYTES + 1);
  const bytes = Object.values(arrays).reduce((sum, values) => sum + room(values), 0);
  const memory = new WebAssembly.Memory({ initial: Math.ceil(bytes / PAGE_BYTES) });
  let address = 0;
  const copies = Object.entries(arrays).map(([name, values]) => {
    const copy: Values = Reflect.construct(values.constructor, [
      memory.buffer,
      address,
      values.length,
    ]);
    copy.set(values);
    address += room(values);
    return [name, copy];
  });
  compiled ??= new WebAssembly.Module(Uint8Array.from(KERNEL));
  const { exports } = new WebAssembly.Instance(compiled, { env: { memory } });
  return { ...Object.fromEntries(copies), kernel: exports };
}
