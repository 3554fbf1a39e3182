import { attributesOf, type Attributes, type Graph, type Node, type Weights } from './graph.js';

export interface Convolution {
  readonly weights: Weights;
  readonly bias?: Float32Array;
  readonly attributes: Attributes;
}

/** A step of CAM++ before its statistics pooling. Its inputs and output are values of the graph. */
export type Layer = {
  readonly inputs: readonly string[];
  readonly output: string;
  /** Whether it ends in a ReLU. */
  readonly rectified?: boolean;
} & (
  | { readonly type: 'input' | 'residual' | 'flatten' | 'concat' }
  | ({ readonly type: 'convolution' } & Convolution)
  | Gate
);

/**
 * Context-aware masking: local × σ(excite(ReLU(squeeze(context)))), of the inputs `local` and `h`.
 * The context is the mean of h over the clip plus its mean over the frame's segment.
 */
export interface Gate {
  readonly type: 'gate';
  readonly segmentFrames: number;
  readonly squeeze: Convolution;
  readonly excite: Convolution;
}

/**
 * The layers up to the last ReLU, in running order. They are matched by their operators alone,
 * since names differ from one export to the next.
 *
 * @throws if the graph is built otherwise.
 */
export function readLayers(graph: Graph): Layer[] {
  const layers = new Map<string, Layer>();
  const visit = (value: string): void => {
    if (layers.has(value)) return;
    const layer = layerOf(graph, value);
    layer.inputs.forEach(visit);
    layers.set(value, layer);
  };
  visit(graph.all('Relu').at(-1)?.output[0] ?? '');
  return [...layers.values()];
}

function layerOf(graph: Graph, output: string): Layer {
  const node = graph.producer(output);
  const inputs = node?.input.slice(0, 1) ?? [];
  switch (node?.opType) {
    case 'Relu':
      return { ...layerOf(graph, inputs[0]), output, rectified: true };
    case 'Conv':
      return { type: 'convolution', inputs, output, ...convolutionOf(graph, node) };
    case 'BatchNormalization':
      return { type: 'convolution', inputs, output, ...depthwiseOf(graph, node) };
    case 'Add':
      return { type: 'residual', inputs: node.input, output };
    case 'Concat':
      return { type: 'concat', inputs: node.input, output };
    case 'Reshape':
      return { type: 'flatten', inputs, output };
    case 'Mul':
      return gateOf(graph, node);
    case 'Unsqueeze':
      return { type: 'input', inputs: [], output };
    default:
      throw new Error(`"${output}" comes from no layer of CAM++.`);
  }
}

function convolutionOf(graph: Graph, node: Node): Convolution {
  const [, weights, bias] = node.input;
  return {
    weights: graph.weights(weights),
    bias: bias ? graph.weights(bias).data : undefined,
    attributes: attributesOf(node),
  };
}

/** Batch normalisation is a convolution of width 1 with a group for each channel. */
function depthwiseOf(graph: Graph, node: Node): Convolution {
  const [gain, shift, mean, variance] = node.input.slice(1).map((name) => graph.weights(name).data);
  const epsilon = node.attribute.find(({ name }) => name === 'epsilon')?.f ?? 1e-5;
  const data = gain.map((value, c) => value / Math.sqrt(variance[c] + epsilon));
  return {
    weights: { data, dims: [data.length, 1, 1] },
    bias: shift.map((value, c) => value - mean[c] * data[c]),
    attributes: { group: data.length },
  };
}

function gateOf(graph: Graph, product: Node): Layer {
  const [local, mask] = product.input;
  const excite = graph.expect('Conv', graph.expect('Sigmoid', mask).input[0]);
  const squeeze = graph.expect('Conv', graph.expect('Relu', excite.input[0]).input[0]);
  const [clipMean, segmentMeans] = graph.expect('Add', squeeze.input[0]).input;
  // Exporters differ in how they repeat each segment's mean.
  let pool = graph.producer(segmentMeans);
  while (pool && pool.opType !== 'AveragePool') pool = graph.producer(pool.input[0]);
  if (!pool) throw new Error(`"${segmentMeans}" does not come from AveragePool.`);
  return {
    type: 'gate',
    inputs: [local, graph.expect('ReduceMean', clipMean).input[0]],
    output: product.output[0],
    segmentFrames: Number(attributesOf(pool).kernel_shape),
    squeeze: convolutionOf(graph, squeeze),
    excite: convolutionOf(graph, excite),
  };
}
