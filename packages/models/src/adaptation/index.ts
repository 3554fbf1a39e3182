export { Compensator, weighted, type Compensation, type Probe } from './compensation.js';
export { trainCompensation, type CompensationOptions } from './train-compensation.js';
export { trainUniversalModel, type UniversalOptions } from './train-universal.js';
export { Adapter, type UniversalModel } from './universal.js';
export { dot, normalize, scale } from './vectors.js';
