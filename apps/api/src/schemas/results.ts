import { METHOD_NAMES } from '@whospoke/pipeline';
import { z } from 'zod';

const speechSeconds = z.number().describe('Seconds of speech, without pauses');
const wantedSeconds = z.number().describe('Seconds of speech still wanted; 0 when there is enough');
const voice = z.string().nullable().describe('Null for an unknown voice');
const notice = z.object({ code: z.string(), message: z.string() });
const label = z.string().nullable();

export const Problem = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.string().describe('Stable, for programs'),
    detail: z.string().describe('One line, for people'),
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
    method: z.string().describe('The method that decided'),
  })
  .meta({ id: 'Identification' });

export const Timeline = z
  .object({
    duration: z.number(),
    turns: z.array(z.object({ start: z.number(), end: z.number(), speaker: voice })),
    speakers: z.array(z.object({ speaker: voice, seconds: z.number(), share: z.number() })),
    waveform: z.object({ secondsPerPeak: z.number(), peaks: z.array(z.number()) }).optional(),
  })
  .meta({ id: 'Timeline' });

export const Capabilities = z
  .object({
    methods: z.array(z.enum(METHOD_NAMES)),
    defaultMethod: z.enum(METHOD_NAMES),
    maxMegabytes: z.number(),
    maxSeconds: z.number(),
  })
  .meta({ id: 'Capabilities' });
export type Capabilities = z.infer<typeof Capabilities>;

export const Health = z.object({ status: z.literal('ok') }).meta({ id: 'Health' });
