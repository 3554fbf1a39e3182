import { METHOD_NAMES } from '@whospoke/pipeline';
import { z } from 'zod';

const speechSeconds = z.number().describe('Seconds of speech, without pauses');
const wantedSeconds = z.number().describe('Seconds of speech still wanted; 0 when there is enough');
const speaker = z.string().nullable().describe('Null for a voice that has no name');
const method = z.string().describe('The method that decided');
const savedVoice = z
  .string()
  .describe('Such as `voice-12`. It holds from one conversation to the next');
const span = z.object({ start: z.number(), end: z.number() }).meta({ id: 'Span' });
const notice = z.object({ code: z.string(), message: z.string() });
const label = z.string().nullable();
const warnings = z.array(notice).optional().describe('Such as an audio track that was left out');

export const Problem = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.string().describe('Stable, for programs'),
    detail: z.string().describe('One line, for people'),
    hint: z.string().optional().describe('What a programmer can change in the request'),
  })
  .meta({ id: 'Problem' });
export type Problem = z.infer<typeof Problem>;

export const SpeakerSummary = z
  .object({ speaker: z.string(), recordings: z.int(), speechSeconds, wantedSeconds })
  .meta({ id: 'SpeakerSummary' });
export type SpeakerSummary = z.infer<typeof SpeakerSummary>;

export const Speaker = z
  .object({
    speaker: z.string(),
    speechSeconds,
    wantedSeconds,
    recordings: z.array(
      z.object({ id: z.string(), label, speechSeconds, addedAt: z.iso.datetime() }),
    ),
  })
  .meta({ id: 'Speaker' });
export type Speaker = z.infer<typeof Speaker>;

export const Enrollment = z
  .object({
    speaker: z.string(),
    added: z.int().describe('How many recordings were new'),
    speechSeconds,
    wantedSeconds,
    recordings: z.array(z.object({ id: z.string(), label, speechSeconds, added: z.boolean() })),
    failures: z.array(z.object({ index: z.int(), label, error: notice })),
    warnings: z.array(notice),
    method,
  })
  .meta({ id: 'Enrollment' });
export type Enrollment = z.infer<typeof Enrollment>;

export const Identification = z
  .object({
    status: z.enum(['recognized', 'unknown', 'too-short', 'no-speech']),
    speaker: z.string().nullable().describe('Null unless the status is `recognized`'),
    confidence: z.number().describe('The probability that the best candidate is the speaker'),
    speechSeconds,
    scores: z.array(z.object({ speaker: z.string(), score: z.number() })).describe('Best first'),
    method,
    warnings,
  })
  .meta({ id: 'Identification' });

export const Comparison = z
  .object({
    status: z.enum(['same', 'different', 'too-short', 'no-speech']),
    confidence: z.number().describe('The probability that they are one person'),
    speechSeconds: z.array(speechSeconds).describe('Of each clip'),
    method,
    warnings,
  })
  .meta({ id: 'Comparison' });

const embedding = {
  model: z.string().describe('Vectors are comparable, by their dot product, only within one model'),
  method,
  speechSeconds,
  vector: z.array(z.number()).describe('Of length 1'),
};

export const ClipEmbedding = z.object({ ...embedding, warnings }).meta({ id: 'ClipEmbedding' });

export const VoiceEmbeddings = z
  .object({
    voices: z.array(z.object({ speaker, turns: z.array(span), ...embedding })),
    method,
    warnings,
  })
  .meta({ id: 'VoiceEmbeddings' });

export const Waveform = z
  .object({ secondsPerPeak: z.number(), peaks: z.array(z.number()) })
  .meta({ id: 'Waveform' });
export type Waveform = z.infer<typeof Waveform>;

export const Timeline = z
  .object({
    duration: z.number(),
    turns: z.array(
      z.object({
        ...span.shape,
        speaker,
        id: z.string(),
        voice: z.string(),
        confidence: z.number(),
      }),
    ),
    speakers: z.array(
      z.object({
        speaker,
        seconds: z.number(),
        share: z.number().describe("Of everyone's summed seconds"),
        voice: z.string(),
        turns: z.int(),
        longestTurnSeconds: z.number(),
        overlapSeconds: z.number(),
      }),
    ),
    method: method.optional(),
    waveform: Waveform.optional(),
    warnings,
  })
  .meta({ id: 'Timeline' });

const attribution = { speaker, voice: z.string().nullable() };

export const Transcript = Timeline.extend({
  segments: z
    .array(
      z.looseObject({
        ...span.shape,
        text: z.string(),
        ...attribution,
        words: z.array(z.looseObject({ word: z.string(), ...attribution })).optional(),
      }),
    )
    .describe("In Whisper's shape, with any other fields that they came with"),
}).meta({ id: 'Transcript' });
export type Transcript = z.infer<typeof Transcript>;

export const Job = z
  .object({
    id: z.string().describe('That of the conversation which it analyses'),
    state: z.enum(['recording', 'queued', 'running', 'done', 'failed', 'cancelled']),
    progress: z.number().describe('From 0 to 1'),
    error: notice.optional(),
  })
  .meta({ id: 'Job' });
export type Job = z.infer<typeof Job>;

export const Conversation = z
  .object({
    id: z.string(),
    title: z.string(),
    file: z.string().nullable().describe('Where `scan` last saw the audio'),
    addedAt: z.iso.datetime(),
    state: z
      .enum(['recording', 'pending', 'ready', 'failed'])
      .describe('While `pending` and after `failed`, any earlier analysis stays as it was'),
    error: notice.optional(),
    job: Job.nullable().describe('While it is `recording` or `pending`'),
    version: z.number().describe('Changes whenever the turns or voices do. Corrections need it'),
    options: z.object({
      count: z.int().optional(),
      minSpeakers: z.int().optional(),
      maxSpeakers: z.int().optional(),
      channel: z.int().optional(),
      allowDamaged: z.boolean().optional(),
      maxSeconds: z.number().optional(),
    }),
    duration: z.number().nullable().describe('Null until it has been analysed'),
    method: method.nullable(),
    audio: z
      .object({ bytes: z.int(), type: z.string().optional() })
      .nullable()
      .describe('Null unless the audio is kept'),
    voices: z
      .array(z.object({ voice: savedVoice, speaker, seconds: z.number(), listen: span }))
      .describe('Most talk first, each with a place to hear it'),
    warnings,
  })
  .meta({ id: 'Conversation' });
export type Conversation = z.infer<typeof Conversation>;

export const ConversationDetails = Conversation.extend({
  timeline: Timeline.nullable().describe("A turn's `speaker` is a name, or else its voice's id"),
  transcript: z.object({ name: z.string() }).nullable(),
}).meta({ id: 'ConversationDetails' });
export type ConversationDetails = z.infer<typeof ConversationDetails>;

const place = { conversation: z.string(), title: z.string(), file: z.string().nullable() };

export const Erasure = z
  .object({
    conversations: z
      .array(z.object({ id: z.string(), title: z.string(), erased: z.boolean() }))
      .describe('Those whose kept audio held the voice. Unless erased, it still does'),
  })
  .meta({ id: 'Erasure' });
export type Erasure = z.infer<typeof Erasure>;

export const Voice = z
  .object({
    voice: savedVoice,
    speaker,
    seconds: z.number(),
    appearances: z.array(z.object({ ...place, seconds: z.number(), listen: span })),
  })
  .meta({ id: 'Voice' });
export type Voice = z.infer<typeof Voice>;

export const Findings = z
  .object({
    found: z
      .array(
        z.object({
          ...place,
          voice: savedVoice,
          speaker,
          confidence: z.number(),
          turns: z.array(span),
        }),
      )
      .describe('One for each conversation, best first'),
    searched: z.int(),
    unsearched: z.int().describe('Conversations that have no embeddings of this model'),
    method,
    warnings,
  })
  .meta({ id: 'Findings' });
export type Findings = z.infer<typeof Findings>;

export const Capabilities = z
  .object({
    methods: z.array(z.enum(METHOD_NAMES)).describe('Those that this server can run'),
    methodTitles: z.record(z.string(), z.string()),
    defaultMethod: z.enum(METHOD_NAMES),
    maxMegabytes: z.number(),
    maxSeconds: z.number(),
    access: z.enum(['full', 'recognition']).describe('What the key that was sent may do'),
  })
  .meta({ id: 'Capabilities' });
export type Capabilities = z.infer<typeof Capabilities>;

export const Health = z.object({ status: z.literal('ok') }).meta({ id: 'Health' });
