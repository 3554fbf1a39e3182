import { createHash } from 'node:crypto';
import { stackRows, subsample, trainGmm, type Matrix, type Random } from '@whospoke/models';
import { loadMethod } from '@whospoke/pipeline';
import { enrollmentStatistics, type Frames } from '@whospoke/pipeline/training';
import { CHANNELS } from './channels.js';
import type { Speaker } from './speakers.js';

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
    const [recording] = await speaker();
    for (const channel of CHANNELS) {
      samples.push(
        subsample(
          stackRows(
            (
              (await enrollmentStatistics(method, [await channel(random)(recording)])) as Frames[]
            ).flat(),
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
