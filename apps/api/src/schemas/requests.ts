import { MAX_DELAY_SECONDS, METHOD_NAMES, MIN_DELAY_SECONDS } from '@whospoke/pipeline';
import { TIMELINE_FORMATS } from '@whospoke/pipeline/formats';
import { z } from 'zod';

// A query string holds only text. Zod's own coercion would read `minConfidence=` as 0.
function numeric(schema: z.ZodNumber): z.ZodOptional<z.ZodType<number>> {
  return z
    .preprocess((text) => (typeof text === 'string' && text.trim() ? Number(text) : text), schema)
    .optional();
}

const flag = z.stringbool({ error: 'Expected true or false' }).meta({ type: 'boolean' }).optional();

function repeatable<Item extends z.ZodType>(
  item: Item,
): z.ZodOptional<z.ZodType<z.output<Item>[]>> {
  return z.preprocess((given) => [given].flat(), z.array(item)).optional();
}

const range = z
  .string()
  .regex(/^\d+(\.\d+)?-\d+(\.\d+)?$/, 'Expected seconds such as 4.5-12')
  .transform((text) => {
    const [start, end] = text.split('-').map(Number);
    return { start, end };
  })
  .refine(({ start, end }) => start < end, 'A range must end after it starts');

const method = z.enum(METHOD_NAMES).optional().describe("The server's default if left out");

const speakers = repeatable(z.string()).describe(
  'The only candidates. Repeat the parameter, or put commas between the names. Empty for nobody',
);

const reading = {
  channel: numeric(z.int().min(1)).describe('Use only this channel, counted from 1'),
  allowDamaged: flag.describe('Use the readable part of a damaged or cut-off file'),
};

const deciding = {
  method,
  minConfidence: numeric(z.number().min(0).max(1)).describe('Below this, a voice is unknown'),
};

const tracking = {
  speakers,
  closedSet: flag.describe('Nobody else speaks, so no turn is unknown'),
  delaySeconds: numeric(z.number().min(MIN_DELAY_SECONDS).max(MAX_DELAY_SECONDS)).describe(
    'Live: how long a decision may wait',
  ),
};

const presenting = {
  format: z.enum(TIMELINE_FORMATS).default('json'),
  name: z
    .string()
    .min(1)
    .max(255)
    .default('recording')
    .describe("The recording's name, in formats that have one"),
  waveform: flag.describe('Add peaks to draw to a JSON result'),
};

export const SpeakerParams = z.object({ name: z.string() });

export const RecordingParams = SpeakerParams.extend({ id: z.string() });

export const RenameBody = z.strictObject({ speaker: z.string().describe('The new name') });

export const EnrollQuery = z.strictObject({
  label: z.string().max(255).optional().describe("A form's file name if left out"),
  range: repeatable(range).describe('Use only these seconds, such as `4.5-12`. May be repeated'),
  force: flag.describe('Store the speech whoever it sounds like, and however many voices it has'),
  method,
  ...reading,
});

export const VerifyQuery = z.strictObject({ ...deciding, ...reading });

export const IdentifyQuery = VerifyQuery.extend({
  speakers,
  top: numeric(z.int().min(1)).describe('How many scores to return'),
});

export const TrackQuery = VerifyQuery.extend({
  ...tracking,
  live: flag.describe('Decide as for a microphone, after a bounded delay'),
  ...presenting,
});

export const DiarizeQuery = VerifyQuery.extend({
  speakers,
  count: numeric(z.int().min(1)).describe('How many people speak, if that is known'),
  ...presenting,
});

export const LiveQuery = z.strictObject({
  sampleRate: numeric(z.int().positive()).describe('16000 if left out'),
  channels: numeric(z.int().positive()).describe('Interleaved; 1 if left out'),
  encoding: z.enum(['s16le', 'f32le']).default('s16le'),
  ...deciding,
  ...tracking,
});
