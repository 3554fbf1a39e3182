import {
  MAX_DELAY_SECONDS,
  METHOD_NAMES,
  MIN_DELAY_SECONDS,
  PCM_ENCODINGS,
  WORKING_RATE,
} from '@whospoke/pipeline';
import { TIMELINE_FORMATS } from '@whospoke/pipeline/formats';
import { TRANSCRIPT_FORMATS } from '@whospoke/pipeline/transcripts';
import { z } from 'zod';
import { Conversation } from './results.js';

export const FORMATS = [...new Set([...TIMELINE_FORMATS, ...TRANSCRIPT_FORMATS])];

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

const excerpt = {
  start: numeric(z.number().min(0)).describe('Seconds into the audio at which to start'),
  end: numeric(z.number().positive()).describe('Seconds into the audio at which to stop'),
};

const counting = {
  count: numeric(z.int().min(1)).describe('How many people speak, if that is known'),
  minSpeakers: numeric(z.int().min(1)).describe('At least this many speak'),
  maxSpeakers: numeric(z.int().min(1)).describe('At most this many speak'),
};

const live = flag.describe('Decide as for a microphone, after a bounded delay');

const title = z.string().trim().min(1).max(255);

const textEncoding = z.string().optional().describe("A transcript's, if it is not UTF-8");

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
  format: z.enum(FORMATS).default('json'),
  textEncoding,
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

export const MergeBody = z.strictObject({ into: z.string().describe('The speaker who remains') });

export const RemoveSpeakerQuery = z.strictObject({
  eraseConversations: flag.describe('Also erase the conversations whose kept audio holds them'),
});

export const RemoveRecordingQuery = z.strictObject({
  keepSpeaker: flag.describe('Refuse with `stale-version` if it is the last'),
});

export const EnrollQuery = z.strictObject({
  label: z.string().max(255).optional().describe("A form's file name if left out"),
  range: repeatable(range).describe('Use only these seconds, such as `4.5-12`. May be repeated'),
  force: flag.describe('Store the speech whoever it sounds like, and however many voices it has'),
  method,
  ...reading,
});

export const VerifyQuery = z.strictObject({ ...deciding, ...reading, ...excerpt });

export const IdentifyQuery = VerifyQuery.extend({
  speakers,
  top: numeric(z.int().min(1)).describe('How many scores to return'),
});

export const TrackQuery = VerifyQuery.extend({ ...tracking, live, ...counting, ...presenting });

export const DiarizeQuery = VerifyQuery.extend({ speakers, ...counting, ...presenting });

export const CompareQuery = z.strictObject({ ...deciding, ...reading });

export const EmbedQuery = z.strictObject({
  method,
  diarize: flag.describe('A vector for each voice'),
  ...counting,
  ...reading,
  ...excerpt,
});

const streaming = {
  ...deciding,
  ...tracking,
  count: counting.count,
  maxSpeakers: counting.maxSpeakers,
  labelStrangers: flag.describe('Call unknown voices `speaker-1`, `speaker-2` and so on'),
  progress: flag.describe('Send a `progress` message every second'),
  save: flag.describe('Keep the audio as a conversation, however the stream ends'),
  title: title.optional(),
};

export const LiveQuery = z.strictObject({
  sampleRate: numeric(z.int().positive()).default(WORKING_RATE),
  channels: numeric(z.int().positive()).default(1).describe('Interleaved. Each may hold a party'),
  encoding: z.enum(PCM_ENCODINGS).default('s16le'),
  ...streaming,
});

/** Not strict: a call may carry parameters for other programs. */
export const TwilioParameters = z.object({ ...streaming, reply: flag });

export const CallParams = z.object({ callSid: z.string() });

export const ConversationParams = z.object({ id: z.string() });

export const TurnParams = ConversationParams.extend({ turn: z.string() });

export const VoiceParams = z.object({ voice: z.string() });

export const ConversationVoiceParams = ConversationParams.extend(VoiceParams.shape);

export const ConversationQuery = z.strictObject({
  title: title.optional().describe("A form's file name if left out"),
  ...counting,
  ...reading,
});

export const ConversationsQuery = z.strictObject({
  speaker: z.string().optional().describe('Only those in which this enrolled person is heard'),
  title: z.string().optional().describe('Only those whose title holds this, in any letter case'),
  state: Conversation.shape.state.optional(),
  hasAudio: flag.describe('Whether their audio is kept'),
});

export const TitleBody = z.strictObject({ title });

export const TimelineQuery = z.strictObject({ format: z.enum(TIMELINE_FORMATS).default('json') });

export const TranscriptQuery = z.strictObject({
  format: z.enum(TRANSCRIPT_FORMATS).default('json'),
});

export const TranscriptFileQuery = z.strictObject({
  name: title.optional().describe("The file's name"),
  textEncoding,
});

const version = z.int().describe('Of the conversation as it was seen. A stale one is refused');

export const VersionBody = z.strictObject({ version });

export const AnalysisBody = VersionBody.extend({
  count: z.int().min(1).optional(),
  minSpeakers: z.int().min(1).optional(),
  maxSpeakers: z.int().min(1).optional(),
  allowDamaged: z.boolean().optional(),
});

export const TurnBody = VersionBody.extend({
  to: z
    .union([
      z.strictObject({ voice: z.string() }),
      z.strictObject({ speaker: z.string() }),
      z.null(),
    ])
    .describe('A voice of the conversation, an enrolled speaker, or null for a new voice'),
});

export const JoinBody = z.strictObject({ into: z.string().describe('The voice that remains') });

export const NameBody = z
  .strictObject({
    speaker: z.string().describe('A new name, or that of an enrolled person'),
    conversation: z.string().optional().describe('Where it was heard. That speech is taken first'),
    version: version.optional(),
    force: z.boolean().optional().describe('Enrol it whoever it sounds like'),
  })
  .refine(
    (body) => body.version === undefined || body.conversation,
    'A version needs its conversation',
  );

export const VoicesQuery = z.strictObject({
  minConversations: numeric(z.int().min(1)).describe('Only voices that are in this many'),
});

const searching = {
  minConfidence: deciding.minConfidence,
  top: numeric(z.int().min(1)).describe('How many conversations to return'),
};

export const FindClipQuery = z.strictObject({ ...searching, ...reading, ...excerpt });

export const FindSpeakerQuery = z.strictObject({ speaker: z.string(), ...searching });
