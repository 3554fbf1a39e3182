import { Resampler } from '@whospoke/pipeline';
import workletUrl from './capture-worklet.ts?worker&url';

/** The browser's aids for calls change a voice's timbre, which is what tells people apart. */
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };

const REFUSALS: Record<string, string> = {
  NotAllowedError: 'The microphone is blocked. Allow it in this site’s settings, then try again.',
  NotFoundError: 'No microphone was found. Plug one in, then try again.',
  NotReadableError: 'The microphone cannot be read. Another program may be using it.',
};

/** A device that sends nothing for this long has gone, though the browser may not say so. */
const MAX_GAP_MS = 8000;

/**
 * Passes on mono chunks at the working rate. Resolves when `signal` aborts, and rejects if the
 * microphone cannot be had or goes away.
 */
export async function listen(
  onSamples: (samples: Float32Array) => void,
  signal: AbortSignal,
): Promise<void> {
  if (!isSecureContext) {
    throw new Error('Browsers offer the microphone only on HTTPS or localhost.');
  }
  const stopped = new Promise<void>((resolve) => signal.addEventListener('abort', () => resolve()));
  const opening = navigator.mediaDevices
    .getUserMedia({ audio: UNPROCESSED })
    .catch((error: Error) => {
      throw new Error(REFUSALS[error.name] ?? `The microphone failed: ${error.message}`);
    });
  try {
    // The user may leave while the browser is asking for permission.
    const stream = await Promise.race([opening, stopped]);
    if (stream) await capture(stream, onSamples, stopped);
  } finally {
    opening.then((stream) => stream.getTracks().forEach((track) => track.stop())).catch(() => {});
  }
}

async function capture(
  stream: MediaStream,
  onSamples: (samples: Float32Array) => void,
  stopped: Promise<void>,
): Promise<void> {
  // At the device's own rate, the only one at which Firefox connects a microphone.
  const context = new AudioContext();
  let node: AudioWorkletNode | undefined;
  let watchdog: number | undefined;
  try {
    const resampler = new Resampler(context.sampleRate);
    await context.audioWorklet.addModule(workletUrl);
    const mono = { channelCount: 1, channelCountMode: 'explicit', numberOfOutputs: 0 } as const;
    const { port } = (node = new AudioWorkletNode(context, 'capture', mono));
    context.createMediaStreamSource(stream).connect(node);
    await new Promise((resolve, reject) => {
      const lose = (): void =>
        reject(new Error('The microphone has stopped. Check that it is plugged in.'));
      watchdog = window.setTimeout(lose, MAX_GAP_MS);
      port.onmessage = ({ data }: MessageEvent<Float32Array>) => {
        clearTimeout(watchdog);
        watchdog = window.setTimeout(lose, MAX_GAP_MS);
        onSamples(resampler.push(data));
      };
      const [track] = stream.getAudioTracks();
      track.onended = lose;
      if (track.readyState === 'ended') lose();
      void stopped.then(resolve);
    });
  } finally {
    clearTimeout(watchdog);
    if (node) node.port.onmessage = null;
    void context.close();
  }
}
