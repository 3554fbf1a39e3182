import type { Compensation, QuantizedVector, UniversalModel } from '@whospoke/models';
import { fromBytes, toBytes } from '../../core/cbor.js';
import { WhospokeError } from '../../core/errors.js';
import type { Calibration } from '../calibration.js';
import type { Band } from '../method.js';

/** One way of looking at the spectrum. Views of different detail make different mistakes. */
export interface View {
  readonly universal: UniversalModel;
  /** Nuisance attribute projection (NAP). */
  readonly compensation: Compensation;
  /** Its part in a score. The shares of one band's views sum to 1. */
  readonly share: number;
}

/** What is known of voices in general, at one band. */
export interface Population {
  readonly views: readonly View[];
  /** The summaries of background speakers, each as recorded and through several channels. */
  readonly cohort: readonly QuantizedVector[];
}

/** Learnt on speakers whom the rest of the background had not heard. */
export interface Calibrations {
  /** Over `cosineInputs`. */
  readonly clip: Calibration;
  /**
   * Per frame of a window of 0.1 s, over its cosine alone: any offset per candidate adds up over a
   * turn, and outweighs the voice. It has this name in the file format.
   */
  readonly glimpse: Calibration;
}

export interface Background {
  /** Differs for every background, so that models adapted from another are rebuilt. */
  readonly id: string;
  readonly populations: Readonly<Record<Band, Population>>;
  readonly calibrations: Readonly<Record<Band, Calibrations>>;
}

const FORMAT = 'whospoke-background';
const VERSION = 2;

export function encodeBackground(background: Background): Uint8Array {
  return toBytes({ format: FORMAT, version: VERSION, ...background });
}

export function decodeBackground(bytes: Uint8Array): Background {
  let file: (Background & { format?: unknown; version?: unknown }) | undefined;
  let cause: unknown;
  try {
    file = fromBytes(bytes) as typeof file;
  } catch (error) {
    cause = error;
  }
  if (file?.format !== FORMAT) {
    const message = 'The background model is damaged, or is some other kind of file.';
    throw new WhospokeError('invalid-background', message, { cause });
  }
  if (Number(file.version) > VERSION) {
    const message = 'The background model was trained for a newer version of whospoke.';
    throw new WhospokeError('newer-format', message);
  }
  if (file.version !== VERSION) {
    const message = 'The background model was trained for an older version. Train it again.';
    throw new WhospokeError('invalid-background', message);
  }
  return file;
}

/** The background model inside the package: a file in Node, an asset of the page in a browser. */
export async function shippedBackground(): Promise<Uint8Array> {
  try {
    const url = new URL('./background.bin', import.meta.url);
    if (url.protocol === 'file:') return process.getBuiltinModule('node:fs').readFileSync(url);
    const response = await fetch(url);
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    const message =
      'The background model could not be read. After bundling, copy background.bin from ' +
      "@whospoke/pipeline's dist/ to beside the bundle, or pass its bytes as `settings.background`.";
    throw new WhospokeError('invalid-background', message, { cause });
  }
}
