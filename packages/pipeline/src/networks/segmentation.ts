import { WORKING_RATE, joinSamples, type Matrix } from '@whospoke/dsp';
import { type Session, type Signature } from './session.js';

/** Who speaks in each output class. The local speakers 0, 1 and 2 mean nothing outside a window. */
export const POWERSET: readonly (readonly number[])[] = [[], [0], [1], [2], [0, 1], [0, 2], [1, 2]];

/** In samples: the window that the network was trained on, and its output frames. */
export const SEGMENTATION_LAYOUT = { window: 10 * WORKING_RATE, hop: 270, frame: 991 } as const;

export const SEGMENTATION_SIGNATURE: Signature = {
  kind: 'segmentation',
  input: { name: 'input_values', shape: ['batch', 1, 'samples'] },
  output: { name: 'logits', shape: ['batch', 'frames', POWERSET.length] },
};

const { hop, frame } = SEGMENTATION_LAYOUT;
/** Instance normalisation needs two frames. */
const MIN_SAMPLES = frame + hop;

/** One row per frame, of the log probability of each class of `POWERSET`. */
export interface Segmentation extends Matrix {
  /** Seconds from the window's start to the centre of frame 0. */
  readonly firstSeconds: number;
  readonly hopSeconds: number;
}

/** pyannote's segmentation 3.0 (Plaquet and Bredin 2023): speech, speaker changes and overlap. */
export class SegmentationNetwork {
  constructor(
    /** The SHA-256 of the model's file. */
    readonly id: string,
    private readonly session: Session,
  ) {}

  /**
   * Segments each window of samples by itself. One under 79 ms is padded with silence.
   *
   * @example
   * const [{ rows, data }] = await network.segment([samples.subarray(0, 160_000)]); // 589 rows
   */
  segment(windows: readonly Float32Array[]): Promise<Segmentation[]> {
    // In a batch, the 8-bit graph would give all windows one range, and so let them affect each other.
    return Promise.all(
      windows.map(padded).map(async (samples) => {
        const { data, dims } = await this.session.run({
          data: samples,
          dims: [1, 1, samples.length],
        });
        const times = { firstSeconds: frame / 2 / WORKING_RATE, hopSeconds: hop / WORKING_RATE };
        return { rows: dims[1], columns: dims[2], data, ...times };
      }),
    );
  }

  close(): Promise<void> {
    return this.session.close();
  }
}

function padded(samples: Float32Array): Float32Array {
  const missing = MIN_SAMPLES - samples.length;
  return missing > 0 ? joinSamples([samples, new Float32Array(missing)]) : samples;
}
