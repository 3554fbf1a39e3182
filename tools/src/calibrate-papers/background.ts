import { createHash } from 'node:crypto';
import { stackRows, subsample, trainGmm, type Matrix, type Random } from '@whospoke/models';
import { loadMethod } from '@whospoke/pipeline';
import { enrollmentStatistics, type Frames } from '@whospoke/pipeline/training';
import { narrowband, steadyNoise, unchanged } from '../channels/samples.js';
import type { Speaker } from '../training/speakers.js';

/** Strangers who share a poor set-up with the enrolled are the ones most easily taken for them. */
export const CHANNELS = [unchanged, narrowband, steadyNoise];

const COMPONENTS = 128;
/** Per speaker and channel, so that nobody weighs more for having talked longer. */
const FRAMES = 400;

/** One mixture serves both papers: without c0, their features are distributed alike. */
export async function trainBackground(
  speakers: readonly Speaker[],
  random: Random,
): Promise<object> {
  const method = await loadMethod('gmm');
  const samples: Matrix[] = [];
  for (const speaker of speakers) {
    const [recording] = await speaker.read();
    for (const channel of CHANNELS) {
      samples.push(
        subsample(
          stackRows(
            ((await enrollmentStatistics(method, [channel(random)(recording)])) as Frames[]).flat(),
          ),
          FRAMES,
          random,
        ),
      );
    }
  }
  const { weights, means, variances } = trainGmm(stackRows(samples), {
    components: COMPONENTS,
  }).gmm;
  return {
    id: createHash('sha256').update(means.data).digest('hex').slice(0, 16),
    weights: [...weights],
    means: [...means.data],
    variances: [...variances.data],
  };
}
