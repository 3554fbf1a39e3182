import { KALDI_FBANK, fbank, type Matrix } from '@whospoke/dsp';
import { type Session, type Signature, type Tensor } from './session.js';

const EMBEDDING_SIZE = 192;

export const EMBEDDING_SIGNATURE: Signature = {
  kind: 'embedding',
  input: { name: 'x', shape: ['batch', 'frames', KALDI_FBANK.bands] },
  output: { name: 'embedding', shape: ['batch', EMBEDDING_SIZE] },
};

/** The network halves the frame rate, and then takes a standard deviation over time. */
const MIN_EMBEDDING_FRAMES = 3;
const BATCH_FRAMES = 1200;

/** CAM++ (Wang et al. 2023): speech to a speaker embedding. Compare two by their dot product. */
export class EmbeddingNetwork {
  constructor(
    /** The SHA-256 of the model's file. Embeddings compare only where this is the same. */
    readonly id: string,
    private readonly session: Session,
  ) {}

  /**
   * A unit vector for each clip, given as samples or as rows of `fbank`. Each band's mean over the
   * clip is subtracted here. Memory grows with a clip's length, so cut long speech into pieces.
   *
   * @example
   * const [first, second] = await network.embed([samples, fbank(otherSamples)]);
   */
  async embed(clips: readonly (Float32Array | Matrix)[]): Promise<Float32Array[]> {
    const features = clips.map((clip) => (clip instanceof Float32Array ? fbank(clip) : clip));
    if (features.some(({ rows }) => rows < MIN_EMBEDDING_FRAMES)) {
      throw new RangeError(`An embedding needs at least ${MIN_EMBEDDING_FRAMES} frames.`);
    }
    const embeddings = new Array<Float32Array>(clips.length);
    const run = async (batch: readonly number[]): Promise<void> => {
      const { data } = await this.session.run(meanNormalized(batch.map((clip) => features[clip])));
      batch.forEach((clip, i) => {
        embeddings[clip] = unit(data.subarray(i * EMBEDDING_SIZE, (i + 1) * EMBEDDING_SIZE));
      });
    };
    await Promise.all(batchesOf(features).map(run));
    return embeddings;
  }

  close(): Promise<void> {
    return this.session.close();
  }
}

/** The clips' indices, in batches of one length each, since the network has no mask input. */
function batchesOf(clips: readonly Matrix[]): number[][] {
  const batches: number[][] = [];
  const filling = new Map<number, number[]>();
  clips.forEach(({ rows }, clip) => {
    const batch = filling.get(rows);
    if (batch && (batch.length + 1) * rows <= BATCH_FRAMES) batch.push(clip);
    else {
      batches.push([clip]);
      filling.set(rows, batches[batches.length - 1]);
    }
  });
  return batches;
}

/** The network's input: clips of equal length, each less its own mean in every band. */
export function meanNormalized(batch: readonly Matrix[]): Tensor {
  const [{ rows, columns }] = batch;
  const input = new Float32Array(batch.length * rows * columns);
  batch.forEach(({ data }, clip) => {
    const start = clip * rows * columns;
    for (let band = 0; band < columns; band++) {
      let sum = 0;
      for (let at = band; at < rows * columns; at += columns) sum += data[at];
      const mean = sum / rows;
      for (let at = band; at < rows * columns; at += columns) input[start + at] = data[at] - mean;
    }
  });
  return { data: input, dims: [batch.length, rows, columns] };
}

function unit(vector: Float32Array): Float32Array {
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => value / length);
}
