// AssemblyScript. A `usize` argument is an address or a count; strides count float32 values.
export { addRows, dotRows } from './bytes';
export { multiply, pack } from './product';
export { accumulate, argmax, expand, softmax } from './rows';

/** Memory from here on belongs to the caller. */
export function firstFreeAddress(): usize {
  return __heap_base;
}
