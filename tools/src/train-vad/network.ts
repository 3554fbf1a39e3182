// Fits the VAD's network by backpropagation and Adam (Kingma and Ba 2015).
import {
  addTo,
  columnMoments,
  multiply,
  rowOf,
  stackRows,
  zeros,
  type Matrix,
  type Random,
} from '@whospoke/models';
import {
  POOLING_RATES,
  VadNetwork,
  type VadActivations,
  type VadWeights,
} from '@whospoke/pipeline/training';

/** A few seconds of one kind of sound, as the network's inputs. */
export interface Example {
  readonly inputs: Matrix;
  /** Per step: 1 for speech, 0 for another sound, and undefined where either answer will do. */
  readonly labels: readonly (number | undefined)[];
}

const FIRST_UNITS = 48;
const SECOND_UNITS = 24;
const EPOCHS = 10;
/** Examples are joined into streams, so that the network learns to change its mind. */
const EXAMPLES_PER_STREAM = 2;
const STREAMS_PER_BATCH = 8;
const LEARNING_RATE = 0.006;
const WEIGHT_DECAY = 0.03;

export function trainNetwork(examples: readonly Example[], random: Random): VadWeights {
  const standardize = standardizer(examples);
  const standard = examples.map((each) => ({
    ...each,
    inputs: multiply(each.inputs, standardize),
  }));
  const randomLayer = (inputs: number, columns: number): Matrix => {
    const { data, ...shape } = zeros(inputs, columns);
    return { ...shape, data: data.map(() => random.normal() / Math.sqrt(inputs)) };
  };
  const weights: VadWeights = [
    randomLayer(standardize.columns, FIRST_UNITS),
    randomLayer((1 + POOLING_RATES.length) * FIRST_UNITS + 1, SECOND_UNITS),
    randomLayer(SECOND_UNITS + 1, 1),
  ];
  const optimizers = weights.map(({ data }) => new Adam(data));
  const batchSize = EXAMPLES_PER_STREAM * STREAMS_PER_BATCH;

  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    const order = Array.from(random.sample(standard.length), (index) => standard[index]);
    for (let first = 0; first + batchSize <= order.length; first += batchSize) {
      const network = new VadNetwork(weights);
      const sums = weights.map(({ data }) => new Float32Array(data.length));
      for (let at = first; at < first + batchSize; at += EXAMPLES_PER_STREAM) {
        const stream = order.slice(at, at + EXAMPLES_PER_STREAM);
        const inputs = stackRows(stream.map((example) => example.inputs));
        const labels = stream.flatMap((example) => example.labels);
        const activations = network.run(inputs, network.initialState());
        gradients(weights, activations, labels).forEach(({ data }, i) => addTo(sums[i], data));
      }
      const progress = (epoch + first / order.length) / EPOCHS;
      optimizers.forEach((adam, i) => adam.step(sums[i], LEARNING_RATE * (1 - progress)));
    }
  }
  return [multiply(standardize, weights[0]), weights[1], weights[2]];
}

/**
 * Takes roots and slopes to cepstra with a mean of 0 and a variance of 1, and keeps the constant.
 * Neighbouring bands are much alike, which would hide the harmonics from gradient descent.
 */
function standardizer(examples: readonly Example[]): Matrix {
  const inputs = stackRows(examples.map((example) => example.inputs));
  const last = inputs.columns - 1;
  const bands = last / 2;
  const affine = zeros(last + 1, last + 1);
  for (let i = 0; i < last; i++) {
    const block = rowOf(affine, i).subarray(i - (i % bands));
    for (let k = 0; k < bands; k++) {
      block[k] = Math.cos((Math.PI * k * ((i % bands) + 0.5)) / bands);
    }
  }
  const { mean, variance } = columnMoments(multiply(inputs, affine));
  rowOf(affine, last).set(mean.map((value) => -value));
  affine.data.forEach((value, at) => (affine.data[at] = value * variance[at % (last + 1)] ** -0.5));
  for (let i = 0; i <= last; i++) rowOf(affine, i)[last] = Number(i === last);
  return affine;
}

/** Of the cross-entropy of one stream, per layer. */
function gradients(
  weights: VadWeights,
  [inputs, context, hidden, logOdds]: VadActivations,
  labels: Example['labels'],
): Matrix[] {
  const steps = inputs.rows;
  const errors = zeros(steps, 1);
  labels.forEach((label, step) => {
    if (label !== undefined) errors.data[step] = 1 / (1 + Math.exp(-logOdds.data[step])) - label;
  });

  const ofSecond = zeros(steps, SECOND_UNITS);
  for (let step = 0; step < steps; step++) {
    for (let i = 0; i < SECOND_UNITS; i++) {
      if (hidden.data[step * hidden.columns + i] === 0) continue;
      ofSecond.data[step * SECOND_UNITS + i] = errors.data[step] * weights[2].data[i];
    }
  }

  // A running mean passes its gradient back in time at the rate at which it forgets.
  const ofContext = multiply(ofSecond, weights[1], { transposeRight: true }).data;
  const ofMeans = new Float32Array(POOLING_RATES.length * FIRST_UNITS);
  const ofFirst = zeros(steps, FIRST_UNITS);
  for (let step = steps - 1; step >= 0; step--) {
    const row = step * context.columns;
    for (let i = 0; i < FIRST_UNITS; i++) {
      let sum = ofContext[row + i];
      for (let pool = 0, at = i; pool < POOLING_RATES.length; pool++, at += FIRST_UNITS) {
        ofMeans[at] = (1 - POOLING_RATES[pool]) * ofMeans[at] + ofContext[row + FIRST_UNITS + at];
        sum += POOLING_RATES[pool] * ofMeans[at];
      }
      if (context.data[row + i] > 0) ofFirst.data[step * FIRST_UNITS + i] = sum;
    }
  }
  return [
    multiply(inputs, ofFirst, { transposeLeft: true }),
    multiply(context, ofSecond, { transposeLeft: true }),
    multiply(hidden, errors, { transposeLeft: true }),
  ];
}

/** Updates its parameters in place. */
class Adam {
  private readonly means: Float32Array;
  private readonly squares: Float32Array;
  private steps = 0;

  constructor(private readonly parameters: Float32Array) {
    this.means = new Float32Array(parameters.length);
    this.squares = new Float32Array(parameters.length);
  }

  step(gradient: Float32Array, rate: number): void {
    const { parameters, means, squares } = this;
    const unbias = Math.sqrt(1 - 0.999 ** ++this.steps) / (1 - 0.9 ** this.steps);
    for (let i = 0; i < parameters.length; i++) {
      means[i] += 0.1 * (gradient[i] - means[i]);
      squares[i] += 0.001 * (gradient[i] * gradient[i] - squares[i]);
      const change = (unbias * means[i]) / (Math.sqrt(squares[i]) + 1e-8);
      parameters[i] -= rate * (change + WEIGHT_DECAY * parameters[i]);
    }
  }
}
