import { readFile } from 'node:fs/promises';
import { EMBEDDING_SIGNATURE, meanNormalized } from '../../../networks/embedding.js';
import { SEGMENTATION_LAYOUT, SEGMENTATION_SIGNATURE } from '../../../networks/segmentation.js';
import type { NetworkKind, Session, Signature, Tensor } from '../../../networks/session.js';
import { openSession } from '../runtime.js';
import { measurePeaks, quantizeEmbedding } from './embedding.js';
import { probeClips, probeSpeech } from './probe.js';
import { quantizeSegmentation } from './segmentation.js';

/** Without VNNI, x86 sums two products in 16 bits, where weights of 8 bits saturate and 7 do not. */
const WEIGHT_LIMITS = [127, 63];
const MIN_SPEED_UP = 1.1;
const TIMED_RUNS = 3;

/** How to quantise a network, and how to tell that it still works. */
interface Recipe {
  readonly signature: Signature;
  readonly probes: readonly Tensor[];
  quantize(weightLimit: number): Uint8Array;
  agrees(original: Float32Array, quantized: Float32Array): boolean;
}

const RECIPES: Record<NetworkKind, (model: Uint8Array, speech: Float32Array) => Promise<Recipe>> = {
  async embedding(model, speech) {
    const clips = probeClips(speech).map((clip) => meanNormalized([clip]));
    // The ranges come from other clips than those that test them.
    const probes = clips.splice(-3);
    const peaks = await measurePeaks(model, clips);
    return {
      signature: EMBEDDING_SIGNATURE,
      probes,
      quantize: (weightLimit) => quantizeEmbedding(model, peaks, weightLimit),
      agrees: (a, b) => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)) >= 0.97,
    };
  },
  async segmentation(model, speech) {
    const { window } = SEGMENTATION_LAYOUT;
    return {
      signature: SEGMENTATION_SIGNATURE,
      probes: [{ data: speech.subarray(0, window), dims: [1, 1, window] }],
      quantize: (weightLimit) => quantizeSegmentation(model, weightLimit),
      agrees: (a, b) => sharedProbability(a, b) >= 0.97,
    };
  },
};

/**
 * A model's graph in 8 bits.
 *
 * @throws unless that agrees with the original on the probe, and is faster on this processor.
 */
export async function deriveGraph(kind: NetworkKind, path: string): Promise<Uint8Array> {
  const { signature, probes, quantize, agrees } = await RECIPES[kind](
    await readFile(path),
    await probeSpeech(),
  );
  const original = await trial(await openSession(signature, path), probes);
  for (const weightLimit of WEIGHT_LIMITS) {
    const graph = quantize(weightLimit);
    const { outputs, cpu } = await trial(
      await openSession(signature, graph, { optimized: true }),
      probes,
    );
    if (!outputs.every((output, i) => agrees(original.outputs[i], output))) continue;
    if (cpu * MIN_SPEED_UP > original.cpu) {
      throw new Error(`The ${kind} model is no faster in 8 bits.`);
    }
    return graph;
  }
  throw new Error(`The ${kind} model gives other results in 8 bits.`);
}

/** The output for each probe, and the CPU time of the quickest round. Closes the session. */
async function trial(
  session: Session,
  probes: readonly Tensor[],
): Promise<{ outputs: Float32Array[]; cpu: number }> {
  const outputs: Float32Array[] = [];
  let cpu = Infinity;
  try {
    for (let round = 0; round < TIMED_RUNS; round++) {
      const start = process.cpuUsage();
      for (const [i, probe] of probes.entries()) outputs[i] = (await session.run(probe)).data;
      const { user, system } = process.cpuUsage(start);
      cpu = Math.min(cpu, user + system);
    }
  } finally {
    await session.close();
  }
  return { outputs, cpu };
}

function dot(a: Float32Array, b: Float32Array): number {
  return a.reduce((sum, value, i) => sum + value * b[i], 0);
}

/** The share of the probability on which two sets of log probabilities agree. */
function sharedProbability(a: Float32Array, b: Float32Array): number {
  const shared = a.reduce((sum, log, i) => sum + Math.exp(Math.min(log, b[i])), 0);
  return shared / a.reduce((sum, log) => sum + Math.exp(log), 0);
}
