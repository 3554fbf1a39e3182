// AssemblyScript: the loops that run on every sample or bin. A `usize` is an address or a count.
export { convolve } from './convolve';
export { eighthRoots, filter, slopes } from './rows';
export { fft, unpackPower, window } from './periodogram';
