import { hopSeconds, type MfccSettings } from '@whospoke/dsp';
import type { Matrix } from '@whospoke/models';
import { WhospokeError } from '../../core/errors.js';
import type { Method } from '../method.js';
import { BACKGROUND_ID } from './background.js';
import { neutralScore, type Profile } from './calibration.js';
import calibration from './calibration.json' with { type: 'json' };
import { listen, speechIn } from './features.js';
import { PaperTally, type Comparer } from './tally.js';
import { TextureMeter } from './texture.js';

/** Raise it when a change to the features or the training makes cached models wrong. */
const REVISION = 4;

/** What sets one of the papers' methods apart from the others. */
export interface Design<Fitted, Shared> {
  readonly name: string;
  /** Every setting, defaults included. */
  readonly settings: object;
  readonly features: MfccSettings;
  fit(speech: Matrix, shared: Shared): Fitted;
  /** Prepares the models once, for any speech. */
  prepare(models: readonly Fitted[]): Comparer;
}

export interface PaperModel {
  readonly profile: Profile;
}

/** Adds what the papers leave out: scores that compare across clips, and calibrated ratios. */
export function paperMethod<Fitted, Shared>(
  design: Design<Fitted, Shared>,
): Method<Fitted & PaperModel, Shared> {
  const { name, settings, features } = design;
  const frameSeconds = hopSeconds(features);
  return {
    name,
    key: JSON.stringify([name, REVISION, BACKGROUND_ID, settings]),
    frameSeconds,
    listen: () => listen(features),

    train(recordings, shared) {
      const speech = speechIn(recordings, features);
      if (speech.rows === 0) {
        throw new WhospokeError(
          'too-little-speech',
          `The ${name} method hears no speech to learn from.`,
        );
      }
      const fitted = design.fit(speech, shared);
      const compare = design.prepare([fitted]);
      const meter = new TextureMeter();
      meter.add(speech);
      const profile = {
        ownScore: compare(speech)[0] / speech.rows,
        logSeconds: Math.log(speech.rows * frameSeconds),
        foreignness: meter.foreignness(),
        texture: meter.texture(),
      };
      return { ...fitted, profile };
    },

    scorer(models) {
      const compare = design.prepare(models);
      const profiles = models.map(({ profile }) => profile);
      // One offset for all, so that evidence ranks candidates as their scores do.
      const neutral =
        profiles.reduce((sum, profile) => sum + neutralScore(profile, calibration), 0) /
        profiles.length;
      return {
        evidence: (speech) =>
          new Float32Array(compare(speech)).map((ratio) => ratio - speech.rows * neutral),
        tally: () => new PaperTally(compare, profiles, calibration, frameSeconds),
      };
    },
  };
}
