import binary from './binary.generated.js';

type Address = number;

/** The exports of assembly/index.ts, which documents them. */
interface Kernel {
  readonly memory: WebAssembly.Memory;
  firstFreeAddress(): Address;
  dotRows(bytes: Address, rows: number, width: number, vector: Address, out: Address): void;
  addRows(bytes: Address, rows: number, width: number, weights: Address, out: Address): void;
  pack(
    source: Address,
    rows: number,
    columns: number,
    rowStride: number,
    columnStride: number,
    panels: Address,
  ): void;
  multiply(
    left: Address,
    rows: number,
    depth: number,
    panels: Address,
    width: number,
    out: Address,
  ): void;
  expand(
    source: Address,
    rows: number,
    dimensions: number,
    origin: Address,
    termCount: number,
    out: Address,
  ): void;
  softmax(
    values: Address,
    rows: number,
    stride: number,
    ends: Address,
    groups: number,
    out: Address,
  ): void;
  argmax(values: Address, rows: number, stride: number, count: number, out: Address): void;
  accumulate(
    posteriors: Address,
    rows: number,
    stride: number,
    count: number,
    terms: Address,
    termCount: number,
    kept: number,
    wide: Address,
    sums: Address,
    least: number,
  ): void;
}

export const kernel = new WebAssembly.Instance(new WebAssembly.Module(binary))
  .exports as unknown as Kernel;

/** Float32 values in one SIMD vector. */
export const LANES = 4;
/** Columns that the matrix product computes at once. */
export const PANEL = 16;
/** Rows taken through the kernel at once: few enough to stay in the processor's cache. */
export const BLOCK_ROWS = 64;

export function roundUp(count: number, multiple: number): number {
  return Math.ceil(count / multiple) * multiple;
}
