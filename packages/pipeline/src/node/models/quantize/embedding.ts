import { EMBEDDING_SIGNATURE } from '../../../networks/embedding.js';
import type { Tensor } from '../../../networks/session.js';
import { loadRuntime } from '../runtime.js';
import { Graph, MICROSOFT, quantizeRows, transposed, type Weights } from './graph.js';
import { readLayers, type Convolution, type Gate, type Layer } from './layers.js';

/** Each channel's largest magnitude, by the name of the value. */
export type Peaks = ReadonlyMap<string, Float32Array>;

/** A uint8 value with its channels last. Channel c stands for scales[c] × (byte - zeros[c]). */
interface Activation {
  readonly name: string;
  readonly scales: Float32Array;
  readonly zeros: Uint8Array;
  /** The value's one channel is held this many times, and stands for their mean. */
  readonly copies?: number;
}

/** Real speech reaches beyond the peaks of the little that we ship. */
const HEADROOM = 1.3;
/** Of its layer's peak, for a channel that our speech hardly stirs. */
const MIN_SHARE = 1 / 64;
/** The input is rounded four times, at these shares of a step apart, which gives it 10 bits. */
const INPUT_OFFSETS = Float32Array.of(-3 / 8, -1 / 8, 1 / 8, 3 / 8);
const FLOAT = 1;

/** Runs the float32 network on these inputs, to find the range of each convolution's output. */
export async function measurePeaks(model: Uint8Array, inputs: readonly Tensor[]): Promise<Peaks> {
  const graph = new Graph(model);
  const watched = new Map<string, string>();
  for (const { type, output, rectified } of readLayers(graph)) {
    if (type !== 'input' && type !== 'convolution' && type !== 'residual') continue;
    const magnitudes = rectified ? output : graph.add('Abs', [output]);
    const byChannel = graph.add('Reshape', [magnitudes, graph.integers(0, 0, -1)]);
    watched.set(output, graph.add('ReduceMax', [byChannel], { axes: [2] }));
  }
  const { InferenceSession, Tensor } = loadRuntime();
  const session = await InferenceSession.create(graph.encode([...watched.values()]), {
    intraOpNumThreads: 1,
    graphOptimizationLevel: 'disabled',
    logSeverityLevel: 4,
    enableMemPattern: false,
  });
  const peaks = new Map<string, Float32Array>();
  try {
    for (const { data, dims } of inputs) {
      const results = await session.run({
        [EMBEDDING_SIGNATURE.input.name]: new Tensor(data, dims),
      });
      for (const [value, result] of watched) {
        const found = results[result].data as Float32Array;
        peaks.set(
          value,
          found.map((peak, c) => Math.max(peak, peaks.get(value)?.[c] ?? 0)),
        );
      }
    }
  } finally {
    await session.release();
  }
  return peaks;
}

/**
 * CAM++ in 8 bits from its input to its statistics pooling. Activations stay bytes with their
 * channels last all the way, so nothing is converted or transposed between layers.
 */
export function quantizeEmbedding(
  model: Uint8Array,
  peaks: Peaks,
  weightLimit: number,
): Uint8Array {
  const graph = new Graph(model);
  const layers = readLayers(graph);
  new Quantizer(graph, reachesOf(layers, peaks), weightLimit).replace(layers);
  return graph.encode();
}

/**
 * The magnitude at which each channel is to saturate. A channel's own peak is drawn towards its
 * layer's, which is safer for speech unlike ours, and spreads the next layer's weights less.
 */
function reachesOf(layers: readonly Layer[], peaks: Peaks): Peaks {
  // A sum has one scale for each term, so their channels' scales must be in the same proportions.
  const tied = new Map<string, string[]>();
  for (const { type, inputs, output } of layers) {
    if (type !== 'residual') continue;
    const values = [output, ...inputs.flatMap((input) => tied.get(input) ?? input)];
    for (const value of values) tied.set(value, values);
  }
  const topOf = (value: string): number => Math.max(...peaks.get(value)!, 1e-6);
  const reaches = new Map<string, Float32Array>();
  for (const [value, own] of peaks) {
    const shares = (tied.get(value) ?? [value]).map((each) => {
      const top = topOf(each);
      return peaks.get(each)!.map((peak) => peak / top);
    });
    const shareOf = (c: number): number => Math.max(MIN_SHARE, ...shares.map((share) => share[c]));
    const reach = HEADROOM * topOf(value);
    reaches.set(
      value,
      own.map((_, c) => reach * Math.sqrt(shareOf(c))),
    );
  }
  return reaches;
}

class Quantizer {
  private readonly activations = new Map<string, Activation>();
  private segments?: { readonly indices: string; readonly pooling: string };

  constructor(
    private readonly graph: Graph,
    private readonly reaches: Peaks,
    private readonly weightLimit: number,
  ) {}

  replace(layers: readonly Layer[]): void {
    const { graph, activations } = this;
    for (const layer of layers) activations.set(layer.output, this.quantize(layer));
    const [output, { name, scales }] = [...activations].at(-1)!;
    const channelsFirst = graph.add('Transpose', [name], { perm: [0, 2, 1] });
    const floats = graph.add('Cast', [channelsFirst], { to: FLOAT });
    graph.add('Mul', [floats, graph.constant(scales, [scales.length, 1])], {}, { output });
  }

  private quantize(layer: Layer): Activation {
    const { graph } = this;
    const inputs = layer.inputs.map((value) => this.activations.get(value)!);
    switch (layer.type) {
      case 'input': {
        const { scales, zeros } = this.rangeOf(layer);
        const channelsLast = graph.add('Transpose', [layer.output], { perm: [0, 2, 3, 1] });
        const offsets = graph.constant(INPUT_OFFSETS.map((offset) => offset * scales[0]));
        const operands = [
          graph.add('Add', [channelsLast, offsets]),
          ...this.scaling(scales[0], zeros[0]),
        ];
        return {
          name: graph.add('QuantizeLinear', operands),
          scales,
          zeros,
          copies: INPUT_OFFSETS.length,
        };
      }
      case 'convolution':
        return this.convolve(inputs[0], layer, this.rangeOf(layer));
      case 'residual': {
        const range = this.rangeOf(layer);
        const terms = inputs.flatMap(({ name, scales, zeros }) => [
          name,
          ...this.scaling(scales[0], zeros[0]),
        ]);
        const operands = [...terms, ...this.scaling(range.scales[0], range.zeros[0])];
        return { ...range, name: graph.add('QLinearAdd', operands, {}, { domain: MICROSOFT }) };
      }
      case 'flatten': {
        // From [batch, bands, frames, channels] to [batch, frames, channels × bands].
        const framesFirst = graph.add('Transpose', [inputs[0].name], { perm: [0, 2, 3, 1] });
        // A computed end hides the shapes from here on. Given them, the runtime would compare each
        // pair of values for a buffer to reuse, which makes loading several times slower.
        const end = graph.add('Abs', [graph.integers(3)]);
        const shape = graph.add('Slice', [graph.integers(0, 0, -1), graph.integers(0), end]);
        return { ...inputs[0], name: graph.add('Reshape', [framesFirst, shape]) };
      }
      case 'concat':
        return {
          name: graph.add(
            'Concat',
            inputs.map(({ name }) => name),
            { axis: 2 },
          ),
          scales: Float32Array.from(inputs.flatMap(({ scales }) => [...scales])),
          zeros: Uint8Array.from(inputs.flatMap(({ zeros }) => [...zeros])),
        };
      case 'gate':
        return this.gate(inputs[0], inputs[1], layer);
    }
  }

  /** A ReLU is free: with zero at byte 0, what is negative saturates. */
  private rangeOf({ output, rectified }: Layer): Omit<Activation, 'name'> {
    const reaches = this.reaches.get(output)!;
    return {
      scales: reaches.map((reach) => reach / (rectified ? 255 : 127)),
      zeros: new Uint8Array(reaches.length).fill(rectified ? 0 : 128),
    };
  }

  /**
   * The operator has one scale for its input and one for its output. Ours, one for each channel,
   * go into the weights: the input's before they are rounded, and the output's into their scales.
   */
  private convolve(
    input: Activation,
    convolution: Convolution,
    output: Omit<Activation, 'name'>,
  ): Activation {
    const { graph } = this;
    const { attributes, weights } = convolution;
    const { data, dims } = input.copies ? spreadOver(input.copies, weights) : weights;
    const [filters, depth] = dims;
    const taps = data.length / filters / depth;
    const isDepthwise = Number(attributes.group ?? 1) > 1;
    const bias = convolution.bias?.slice() ?? new Float32Array(filters);
    const scaled = new Float32Array(data.length);
    for (let filter = 0, at = 0; filter < filters; filter++) {
      for (let i = 0; i < depth; i++) {
        // A flattened input has one scale for all the bands of a channel.
        const channel = isDepthwise ? filter : Math.floor((i * input.scales.length) / depth);
        const offset = input.zeros[channel] - input.zeros[0];
        for (let tap = 0; tap < taps; tap++, at++) {
          scaled[at] = data[at] * input.scales[channel];
          bias[filter] -= scaled[at] * offset;
        }
      }
    }
    // The bias must fit in 32 bits, however small a filter's weights are.
    const minScales = bias.map((value) => Math.abs(value) / 2 ** 30);
    const { integers, scales } = quantizeRows(scaled, filters, this.weightLimit, minScales);
    const operands = [
      ...[input.name, ...this.scaling(1, input.zeros[0])],
      graph.constant(integers, dims),
      graph.constant(scales.map((scale, filter) => scale / output.scales[filter])),
      graph.scalar(Int8Array.of(0)),
      ...this.scaling(1, output.zeros[0]),
      graph.constant(Int32Array.from(bias, (value, filter) => Math.round(value / scales[filter]))),
    ];
    const name = graph.add(
      'QLinearConv',
      operands,
      { ...attributes, channels_last: 1 },
      { domain: MICROSOFT },
    );
    return { ...output, name };
  }

  /** The mask is the same all through a segment, so it is computed once for each, in float32. */
  private gate(
    local: Activation,
    h: Activation,
    { segmentFrames, squeeze, excite }: Gate,
  ): Activation {
    const { graph } = this;
    const { indices, pooling } = (this.segments ??= this.segmentsOf(h.name, segmentFrames));
    const context = graph.add('MatMul', [pooling, graph.add('Cast', [h.name], { to: FLOAT })]);
    const hidden = graph.add('Relu', [this.dense(context, squeeze, h.scales)]);
    const mask = graph.add('Sigmoid', [this.dense(hidden, excite)]);
    const maskScaling = this.scaling(1 / 255, 0);
    const bytes = graph.add('QuantizeLinear', [mask, ...maskScaling]);
    const perFrame = graph.add('Gather', [bytes, indices], { axis: 1 });
    const scaling = this.scaling(1, local.zeros[0]);
    const operands = [local.name, ...scaling, perFrame, ...maskScaling, ...scaling];
    return { ...local, name: graph.add('QLinearMul', operands, {}, { domain: MICROSOFT }) };
  }

  /** Each frame's segment, and the [segments, frames] matrix that takes frames to contexts. */
  private segmentsOf(value: string, segmentFrames: number): { indices: string; pooling: string } {
    const { graph } = this;
    const integer = (n: number): string => graph.scalar(BigInt64Array.of(BigInt(n)));
    const upTo = (end: string): string => graph.add('Range', [integer(0), end, integer(1)]);
    const frames = graph.add('Gather', [graph.add('Shape', [value]), integer(1)]);
    const indices = graph.add('Div', [upTo(frames), integer(segmentFrames)]);
    const count = graph.add('Add', [graph.add('Gather', [indices, integer(-1)]), integer(1)]);
    const column = graph.add('Reshape', [upTo(count), graph.integers(-1, 1)]);
    const members = graph.add('Cast', [graph.add('Equal', [column, indices])], { to: FLOAT });
    const sizes = graph.add('ReduceSum', [members, graph.integers(1)]);
    const clipMean = graph.add('Reciprocal', [graph.add('Cast', [frames], { to: FLOAT })]);
    return { indices, pooling: graph.add('Add', [graph.add('Div', [members, sizes]), clipMean]) };
  }

  /** A convolution of width 1, on floats with their channels last. */
  private dense(input: string, { weights, bias }: Convolution, scales?: Float32Array): string {
    const { graph } = this;
    const [filters, depth] = weights.dims;
    const scaled = weights.data.map((weight, at) => weight * (scales?.[at % depth] ?? 1));
    const matrix = graph.constant(transposed(scaled, filters, depth), [depth, filters]);
    const product = graph.add('MatMul', [input, matrix]);
    return bias ? graph.add('Add', [product, graph.constant(bias)]) : product;
  }

  private scaling(scale: number, zero: number): [scale: string, zeroPoint: string] {
    return [this.graph.scalar(Float32Array.of(scale)), this.graph.scalar(Uint8Array.of(zero))];
  }
}

/** Filters of one channel, made to take the mean of its copies. The runtime is faster on four, too. */
function spreadOver(copies: number, { data, dims }: Weights): Weights {
  const [filters, , ...kernel] = dims;
  const taps = data.length / filters;
  const spread = new Float32Array(copies * data.length).map(
    (_, at) => data[Math.floor(at / (copies * taps)) * taps + (at % taps)] / copies,
  );
  return { data: spread, dims: [filters, copies, ...kernel] };
}
