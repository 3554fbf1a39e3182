import type { FlaggedFrames, Stage } from '@whospoke/dsp';
import { FRAME_SECONDS } from '../methods/ubm/bands.js';
import { soundFrames } from '../methods/ubm/front-end.js';
import { startVad } from '../methods/ubm/vad.js';

/** Less than a short word is a click or a cough. */
const LEAST_SECONDS = 0.2;
/** Of the sound that stands clear of the noise. Low, so that speech amid music still passes. */
const LEAST_SPEECH_SHARE = 0.25;
/** The embedded VAD takes any sound for speech at first, for about this long. */
const GRACE_SECONDS = 1;

/** Whether a recording holds speech, and not just other sound of which a little passed for it. */
export function holdsSpeech(speechSeconds: number, soundSeconds: number): boolean {
  const grace = Math.min(GRACE_SECONDS, soundSeconds / 2);
  return speechSeconds >= Math.max(LEAST_SECONDS, LEAST_SPEECH_SHARE * soundSeconds + grace);
}

const flaggedIn = ({ isSpeech }: FlaggedFrames): number =>
  isSpeech.reduce((count, flag) => count + flag, 0);

/**
 * Counts speech with the embedded VAD: samples at the working rate in, a flag per 10 ms out.
 *
 * @example
 * const meter = new SpeechMeter();
 * meter.push(samples);
 * console.log(`${meter.seconds} s of speech so far`);
 */
export class SpeechMeter implements Stage<Float32Array, Uint8Array> {
  private readonly sounds = soundFrames();
  private readonly vad = startVad('speech');
  /** It presumes nothing, and so says whether there is speech at all. */
  private readonly waryVad = startVad('noise');
  private readonly frames = { sound: 0, speech: 0, sure: 0 };

  /** Of speech so far, as enrolment counts it: none, while what was heard would be refused. */
  get seconds(): number {
    const { sound, speech, sure } = this.frames;
    return holdsSpeech(sure * FRAME_SECONDS, sound * FRAME_SECONDS) ? speech * FRAME_SECONDS : 0;
  }

  push(samples: Float32Array): Uint8Array {
    return this.counted(this.sounds.push(samples));
  }

  finish(): Uint8Array {
    return this.counted(this.sounds.finish());
  }

  private counted(heard: FlaggedFrames): Uint8Array {
    this.frames.sound += flaggedIn(heard);
    this.frames.sure += flaggedIn(this.waryVad({ ...heard, isSpeech: heard.isSpeech.slice() }));
    this.frames.speech += flaggedIn(this.vad(heard));
    return heard.isSpeech;
  }
}
