import { AudioError } from '@whospoke/dsp';
import { WhospokeError } from '../core/errors.js';
import type { Method } from '../methods/method.js';
import { fitsOnePerson } from '../store/speakers.js';
import { LIMITS } from '../store/limits.js';
import { packSpeech, secondsOfPcm } from '../store/speech.js';
import type { Recording } from '../store/tables.js';
import { cutPauses, type CutSpeech } from './cut-pauses.js';
import { flawsOf, type Flaw } from './quality.js';
import { holdsVoice } from './voice-check.js';

/** Less than a short word is a click or a cough. */
const MIN_CLIP_SECONDS = 0.2;

/** A clip that has not been read yet. */
export interface Take {
  readonly label: string | null;
  read(): AsyncIterable<Float32Array>;
}

export interface Fault {
  /** The take's place in the list. */
  readonly index: number;
  readonly label: string | null;
  readonly error: AudioError | WhospokeError;
}

export interface Gathered {
  readonly usable: { readonly recording: Recording; readonly flaws: readonly Flaw[] }[];
  readonly faults: Fault[];
  /** Whether speech was left out for want of room. */
  isTruncated: boolean;
}

/** Reads takes into `speech`, by id, until the person has no more room. */
export async function gather(
  takes: readonly Take[],
  speech: Map<string, Recording>,
  voiceJudge: Method,
): Promise<Gathered> {
  const gathered: Gathered = { usable: [], faults: [], isTruncated: false };
  let bytes = [...speech.values()].reduce((sum, { pcm }) => sum + pcm.length, 0);
  for (const [index, { label, read }] of takes.entries()) {
    try {
      // At first cut as for an empty store, so that a take which is already kept gets the same id.
      let cut = await cutPauses(read(), LIMITS.speechSecondsPerSpeaker);
      let recording = await recordingOf(cut, label, voiceJudge);
      if (
        !speech.has(recording.id) &&
        !fitsOnePerson(speech.size + 1, bytes + recording.pcm.length)
      ) {
        gathered.isTruncated = true;
        const room = Math.floor(LIMITS.speechSecondsPerSpeaker - secondsOfPcm(bytes));
        if (room === 0 || !fitsOnePerson(speech.size + 1, bytes)) break;
        cut = await cutPauses([cut.samples], room);
        recording = await recordingOf(cut, label, voiceJudge);
      }
      if (!speech.has(recording.id)) {
        speech.set(recording.id, recording);
        bytes += recording.pcm.length;
      }
      gathered.usable.push({ recording, flaws: flawsOf(cut.samples) });
      gathered.isTruncated ||= cut.isTruncated;
    } catch (error) {
      if (!(error instanceof AudioError || error instanceof WhospokeError)) throw error;
      gathered.faults.push({ index, label, error });
    }
  }
  return gathered;
}

async function recordingOf(
  cut: CutSpeech,
  label: string | null,
  voiceJudge: Method,
): Promise<Recording> {
  const { samples, speechSeconds } = cut;
  if (speechSeconds < MIN_CLIP_SECONDS || !holdsVoice(cut, voiceJudge)) {
    const message = `No speech was found in ${label ?? 'the recording'}.`;
    throw new WhospokeError('too-little-speech', message);
  }
  return {
    ...(await packSpeech(samples)),
    label,
    speechSeconds,
    addedAt: new Date().toISOString(),
  };
}
