// AssemblyScript: the loops that run on every sample or bin. A `usize` is an address or a count.
export { convolve } from './convolve';
export { eighthRoots, slopes } from './rows';
export { filter, unpackPower, window } from './spectrum';
