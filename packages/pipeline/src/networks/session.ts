import pLimit from 'p-limit';
import { WhospokeError, describeError } from '../core/errors.js';

/** What whospoke uses of ONNX Runtime. The modules onnxruntime-node and onnxruntime-web both fit. */
export interface OnnxRuntime {
  readonly Tensor: new (type: 'float32', data: Float32Array, dims: readonly number[]) => object;
  readonly InferenceSession: {
    create(bytes: Uint8Array, options?: object): Promise<OnnxSession>;
  };
}

interface ValueMetadata {
  readonly name: string;
  readonly type?: string;
  readonly shape?: readonly (number | string)[];
}

export interface OnnxSession {
  readonly inputMetadata: readonly ValueMetadata[];
  readonly outputMetadata: readonly ValueMetadata[];
  run(feeds: object): Promise<Record<string, { data: unknown; dims: readonly number[] }>>;
  release(): Promise<void>;
}

export interface Tensor {
  readonly data: Float32Array;
  readonly dims: readonly number[];
}

/** A float32 tensor's name and shape. An axis with a name, not a size, may have any length. */
interface Port {
  readonly name: string;
  readonly shape: readonly (number | string)[];
}

export type NetworkKind = 'segmentation' | 'embedding';

/** The one input and the one output that make a file the right kind of network. */
export interface Signature {
  readonly kind: NetworkKind;
  readonly input: Port;
  readonly output: Port;
}

/** A loaded network. */
export interface Session {
  run(input: Tensor): Promise<Tensor>;
  /** Frees the runtime's memory, once the runs under way are done. */
  close(): Promise<void>;
}

/** In a browser the runtime refuses runs that overlap. In Node, timers and I/O get a turn between. */
const inTurn = pLimit(1);

/** A session on the calling thread, whose input and output have been checked. */
export class CheckedSession implements Session {
  private closing?: Promise<void>;

  private constructor(
    private readonly runtime: OnnxRuntime,
    private readonly session: OnnxSession,
    private readonly signature: Signature,
  ) {}

  /** @throws `invalid-model`, naming `file`, if it won't load or has another signature. */
  static async open(
    runtime: OnnxRuntime,
    signature: Signature,
    file: string,
    create: () => Promise<OnnxSession>,
  ): Promise<Session> {
    const { kind, input, output } = signature;
    const session = await create().catch((cause: unknown) => {
      const reason = describeError(cause)
        .message.replace(/\s+/g, ' ')
        .replace(/[. ]+$/, '');
      const message = `${file} does not load as the ${kind} model: ${reason}. Replace the file.`;
      throw new WhospokeError('invalid-model', message, { cause });
    });
    const { inputMetadata: inputs, outputMetadata: outputs } = session;
    const takesInput = inputs.length === 1 && fits(inputs[0], input, true);
    if (takesInput && outputs.some((found) => fits(found, output, false))) {
      return new CheckedSession(runtime, session, signature);
    }
    await session.release();
    throw new WhospokeError(
      'invalid-model',
      `${file} is not the ${kind} model: it maps ${listed(inputs)} to ${listed(outputs)}, ` +
        `not ${listed([input])} to ${listed([output])}. Replace the file.`,
    );
  }

  async run({ data, dims }: Tensor): Promise<Tensor> {
    const { kind, input, output } = this.signature;
    if (this.closing) throw new Error(`The ${kind} network is closed.`);
    const feeds = { [input.name]: new this.runtime.Tensor('float32', data, dims) };
    const result = (await inTurn(() => this.session.run(feeds)))[output.name];
    return { data: result.data as Float32Array, dims: result.dims };
  }

  close(): Promise<void> {
    return (this.closing ??= inTurn(() => this.session.release()));
  }
}

/** An input must leave free the axes that we vary. An exporter may leave an output's unstated. */
function fits({ name, type, shape = [] }: ValueMetadata, port: Port, isInput: boolean): boolean {
  const axisFits = (size: number | string, axis: number): boolean =>
    typeof size === 'string' ||
    size === port.shape[axis] ||
    (!isInput && typeof port.shape[axis] === 'string');
  return (
    name === port.name &&
    type === 'float32' &&
    shape.length === port.shape.length &&
    shape.every(axisFits)
  );
}

function listed(values: readonly ValueMetadata[]): string {
  return values.map(({ name, shape = [] }) => `${name} [${shape.join(', ')}]`).join(' and ');
}
