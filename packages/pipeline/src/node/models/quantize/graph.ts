import { create, fromBinary, toBinary } from '@bufbuild/protobuf';
import {
  AttributeProto_AttributeType as AttributeType,
  ModelProtoSchema,
  NodeProtoSchema,
  OperatorSetIdProtoSchema,
  TensorProtoSchema,
  TensorProto_DataType as DataType,
  ValueInfoProtoSchema,
  type GraphProto,
  type ModelProto,
  type NodeProto,
  type TensorProto,
} from 'onnx-buf';

export type Node = NodeProto;
export type Attributes = Readonly<Record<string, number | readonly number[] | string>>;
type Values = Float32Array | Int8Array | Uint8Array | Int32Array | BigInt64Array;

export interface Weights {
  readonly data: Float32Array;
  readonly dims: readonly number[];
}

const DATA_TYPES: Readonly<Record<string, DataType>> = {
  Float32Array: DataType.FLOAT,
  Int8Array: DataType.INT8,
  Uint8Array: DataType.UINT8,
  Int32Array: DataType.INT32,
  BigInt64Array: DataType.INT64,
};

/** The domain of ONNX Runtime's own operators. */
export const MICROSOFT = 'com.microsoft';

/** An ONNX model's graph, to search by structure and to add to. Values are known by their names. */
export class Graph {
  private readonly model: ModelProto;
  private readonly graph: GraphProto;
  private readonly producers = new Map<string, Node>();
  private readonly initializers = new Map<string, TensorProto>();
  private readonly scalars = new Map<string, string>();
  private added = 0;

  constructor(bytes: Uint8Array) {
    this.model = fromBinary(ModelProtoSchema, bytes);
    if (!this.model.graph) throw new Error('The model has no graph.');
    this.graph = this.model.graph;
    for (const tensor of this.graph.initializer) this.initializers.set(tensor.name, tensor);
    for (const node of this.graph.node) {
      for (const output of node.output) this.producers.set(output, node);
    }
  }

  /** The operators of one type, in the order in which they run. */
  all(type: string): Node[] {
    return this.graph.node.filter(({ opType }) => opType === type);
  }

  producer(value: string): Node | undefined {
    return this.producers.get(value);
  }

  /** The operator that makes a value, which must be of this type. */
  expect(type: string, value: string): Node {
    const node = this.producer(value);
    if (node?.opType !== type) throw new Error(`"${value}" does not come from ${type}.`);
    return node;
  }

  weights(value: string): Weights {
    const node = this.producer(value);
    // An exporter stores equal tensors once.
    if (node?.opType === 'Identity') return this.weights(node.input[0]);
    const tensor = this.initializers.get(value);
    if (tensor?.dataType !== DataType.FLOAT) throw new Error(`"${value}" is not float32 weights.`);
    const { rawData, floatData, dims } = tensor;
    const data = rawData.length
      ? new Float32Array(new Uint8Array(rawData).buffer)
      : Float32Array.from(floatData);
    return { data, dims: dims.map(Number) };
  }

  constant(values: Values, dims: readonly number[] = [values.length]): string {
    const tensor = create(TensorProtoSchema, {
      name: this.newName(),
      dims: dims.map(BigInt),
      dataType: DATA_TYPES[values.constructor.name],
      rawData: new Uint8Array(values.slice().buffer),
    });
    this.initializers.set(tensor.name, tensor);
    return tensor.name;
  }

  /** Equal scalars are stored once, since each tensor adds to the time to load. */
  scalar(value: Values): string {
    const key = `${value.constructor.name} ${value[0]}`;
    if (!this.scalars.has(key)) this.scalars.set(key, this.constant(value, []));
    return this.scalars.get(key)!;
  }

  integers(...values: number[]): string {
    return this.constant(BigInt64Array.from(values, BigInt));
  }

  /** Adds an operator and returns its output. If `output` is given, it replaces that value. */
  add(
    type: string,
    input: readonly string[],
    attributes: Attributes = {},
    { domain = '', output = this.newName() } = {},
  ): string {
    const attribute = Object.entries(attributes).map(([name, value]) => {
      if (typeof value === 'number') return { name, type: AttributeType.INT, i: BigInt(value) };
      if (typeof value !== 'string') {
        return { name, type: AttributeType.INTS, ints: value.map(BigInt) };
      }
      return { name, type: AttributeType.STRING, s: new TextEncoder().encode(value) };
    });
    const node = { opType: type, domain, input: [...input], output: [output], attribute };
    this.producers.set(output, create(NodeProtoSchema, node));
    return output;
  }

  /** The model, with just what its outputs need. Other float32 values may be named as outputs. */
  encode(outputs?: readonly string[]): Uint8Array {
    const type = { value: { case: 'tensorType', value: { elemType: DataType.FLOAT } } } as const;
    const output =
      outputs?.map((name) => create(ValueInfoProtoSchema, { name, type })) ?? this.graph.output;
    const nodes = new Set<Node>();
    const tensors = new Set<TensorProto>();
    const visit = (value: string): void => {
      const tensor = this.initializers.get(value);
      if (tensor) tensors.add(tensor);
      const node = value ? this.producer(value) : undefined;
      if (!node || nodes.has(node)) return;
      inputsOf(node).forEach(visit);
      nodes.add(node);
    };
    for (const { name } of output) visit(name);
    const opsetImport = [
      ...this.model.opsetImport.filter(({ domain }) => domain !== MICROSOFT),
      create(OperatorSetIdProtoSchema, { domain: MICROSOFT, version: 1n }),
    ];
    const graph = {
      ...this.graph,
      node: [...nodes],
      initializer: [...tensors],
      output,
      valueInfo: [],
    };
    return toBinary(ModelProtoSchema, { ...this.model, opsetImport, graph });
  }

  private newName(): string {
    const name = `q${this.added++}`;
    return this.producers.has(name) || this.initializers.has(name) ? this.newName() : name;
  }
}

/** The branches of an `If` read values from outside, too. */
function inputsOf(node: Node): string[] {
  return [...node.input, ...node.attribute.flatMap(({ g }) => g?.node.flatMap(inputsOf) ?? [])];
}

/** A node's attributes that are integers, lists of them, or text. */
export function attributesOf({ attribute }: Node): Attributes {
  const values: Record<string, Attributes[string]> = {};
  for (const { name, type, i, ints, s } of attribute) {
    if (type === AttributeType.INT) values[name] = Number(i);
    if (type === AttributeType.INTS) values[name] = ints.map(Number);
    if (type === AttributeType.STRING) values[name] = new TextDecoder().decode(s);
  }
  return values;
}

/**
 * Rounds each row to integers within ±`limit`. A row's weights are its integers times its scale.
 * Errors are carried along the row, since after a ReLU all inputs are positive and they would add up.
 */
export function quantizeRows(
  data: Float32Array,
  rows: number,
  limit: number,
  minScales?: ArrayLike<number>,
): { integers: Int8Array; scales: Float32Array } {
  const width = data.length / rows;
  const integers = new Int8Array(data.length);
  const scales = new Float32Array(rows);
  for (let row = 0; row < rows; row++) {
    const end = (row + 1) * width;
    let peak = 0;
    for (let at = row * width; at < end; at++) peak = Math.max(peak, Math.abs(data[at]));
    const scale = (scales[row] = Math.max(peak / limit, minScales?.[row] ?? 0, 1e-20));
    for (let at = row * width, carry = 0; at < end; at++) {
      const wanted = data[at] / scale + carry / 2;
      integers[at] = Math.max(-limit, Math.min(limit, Math.round(wanted)));
      carry += data[at] / scale - integers[at];
    }
  }
  return { integers, scales };
}

/** Swaps the last two axes of a stack of matrices. */
export function transposed<Data extends Float32Array | Int8Array>(
  data: Data,
  rows: number,
  columns: number,
): Data {
  const result = data.slice() as Data;
  for (let start = 0; start < data.length; start += rows * columns) {
    for (let row = 0; row < rows; row++) {
      for (let column = 0; column < columns; column++) {
        result[start + column * rows + row] = data[start + row * columns + column];
      }
    }
  }
  return result;
}
