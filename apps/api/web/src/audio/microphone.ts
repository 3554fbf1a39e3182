import { WORKING_RATE } from '@whospoke/pipeline';
import workletUrl from './capture-worklet.ts?worker&url';

/** The browser's aids for calls change a voice's timbre, which is what tells people apart. */
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };

const REFUSALS: Record<string, string> = {
  NotAllowedError: 'The microphone is blocked. Allow it in this site’s settings, then try again.',
  NotFoundError: 'No microphone was found. Plug one in, then try again.',
  NotReadableError: 'The microphone cannot be read. Another program may be using it.',
};

export type Samples = Float32Array<ArrayBuffer>;

/** Passes on mono chunks at the working rate until `signal` aborts. Resolves once it has begun. */
export async function listen(
  onSamples: (samples: Samples) => void,
  signal: AbortSignal,
): Promise<void> {
  if (!isSecureContext) {
    throw new Error('Browsers offer the microphone only on HTTPS or localhost.');
  }
  const stream = await navigator.mediaDevices
    .getUserMedia({ audio: UNPROCESSED })
    .catch((error: Error) => {
      throw new Error(REFUSALS[error.name] ?? `The microphone failed: ${error.message}`);
    });
  const context = new AudioContext({ sampleRate: WORKING_RATE });
  const release = (): void => {
    for (const track of stream.getTracks()) track.stop();
    void context.close();
  };
  // The user may have left while the browser was asking for permission.
  if (signal.aborted) return release();
  signal.addEventListener('abort', release);

  await context.audioWorklet.addModule(workletUrl);
  const mono = { channelCount: 1, channelCountMode: 'explicit', numberOfOutputs: 0 } as const;
  const capture = new AudioWorkletNode(context, 'capture', mono);
  capture.port.onmessage = ({ data }: MessageEvent<Samples>) => signal.aborted || onSamples(data);
  context.createMediaStreamSource(stream).connect(capture);
}
