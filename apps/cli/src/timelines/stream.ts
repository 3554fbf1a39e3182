import { setImmediate } from 'node:timers/promises';
import {
  describeError,
  readChannels,
  WhospokeError,
  WORKING_RATE,
  type AudioSource,
  type ChannelChunk,
  type PcmEncoding,
  type ReadOptions,
  type TrackEvent,
  type TrackerOptions,
} from '@whospoke/pipeline';
import { Waveform } from '@whospoke/pipeline/charts';
import { openRecognizer } from '@whospoke/pipeline/node';
import { recognizerConfig } from '../batch.js';
import { checkOutputs, startsFile, writeOutput } from '../output-file.js';
import { STOP_SIGNALS, jsonLine, onSkippedTrack, print, reportError } from '../terminal.js';
import type { TimelineFlags } from './files.js';
import { LiveDisplay, LiveText } from './live-display.js';
import { chosenFormat, outputText, type OutputFormat } from './output.js';
import { transcriptsOf } from './transcripts.js';

export interface StreamFlags extends TimelineFlags {
  readonly rate?: number;
  readonly channels?: number;
  readonly encoding?: PcmEncoding;
}

type Render = (events: readonly TrackEvent[], seconds: number) => string;

function withRateHint(error: unknown): unknown {
  if (describeError(error).code !== 'not-audio') return error;
  const message = 'Standard input is empty or in no known audio format. For raw PCM, give --rate.';
  return new WhospokeError('not-audio', message);
}

/** Audio from standard input until it ends or Ctrl-C. A fault ends it too, and is reported. */
async function* listen(flags: StreamFlags, options: ReadOptions): AsyncGenerator<ChannelChunk> {
  const { rate: sampleRate, channels, encoding } = flags;
  const { stdin } = process;
  const source: AudioSource = sampleRate ? { pcm: stdin, sampleRate, channels, encoding } : stdin;
  let interrupted = false;
  let heard = false;
  for (const signal of STOP_SIGNALS) {
    process.once(signal, () => {
      interrupted = true;
      stdin.destroy();
    });
  }
  try {
    for await (const chunk of readChannels(source, { ...options, onSkippedTrack })) {
      heard = true;
      yield chunk;
    }
  } catch (error) {
    // Ctrl-C also stops the recorder, whose cut-off stream may arrive just before the signal.
    await setImmediate();
    if (interrupted) return;
    if (!heard) throw withRateHint(error);
    reportError(error, 'standard input');
  } finally {
    stdin.destroy();
  }
}

/** How events are shown as they happen. Undefined when standard output waits for a whole file. */
function liveRender(format: OutputFormat, toFile: boolean): Render | undefined {
  if (process.stdout.isTTY && (format === 'text' || toFile)) {
    const display = new LiveDisplay();
    return (events, seconds) => display.render(events, seconds);
  }
  if (toFile) return undefined;
  if (format === 'events') return (events) => events.map(jsonLine).join('');
  const text = new LiveText();
  return format === 'text' ? (events) => text.render(events) : undefined;
}

/** Makes a timeline of standard input, and shows a live one as it grows. */
export async function trackStream(
  flags: StreamFlags,
  options: TrackerOptions & ReadOptions,
): Promise<void> {
  if (process.stdin.isTTY) {
    throw new WhospokeError('invalid-argument', 'Nothing is piped in. Name a file in place of -.');
  }
  const { output } = flags;
  const toFile = output !== undefined;
  const transcript = (await transcriptsOf(['-'], [], flags)).get('-');
  await checkOutputs(
    toFile ? [output] : [],
    ['/dev/stdin', transcript?.path, flags.background],
    flags.db,
  );
  const isPiped = !toFile && !process.stdout.isTTY;
  const format = (await chosenFormat(flags)) ?? (isPiped && options.live ? 'events' : 'text');
  const render = options.live && (toFile || !transcript) ? liveRender(format, toFile) : undefined;

  const waveform = format === 'html' ? new Waveform() : undefined;
  const recognizer = await openRecognizer(await recognizerConfig(flags));
  try {
    const tracker = await recognizer.tracker({
      ...options,
      onSamples: waveform?.push.bind(waveform),
    });
    let seconds = 0;
    for await (const chunk of listen(flags, options)) {
      seconds = (chunk.offset + chunk.channels[0].length) / WORKING_RATE;
      const events = await tracker.push(chunk);
      const text = render?.(events, seconds);
      if (text && !(await print(text))) break;
    }
    const events = await tracker.finish();
    if (render) await print(render(events, seconds));
    if (render && !toFile) return;
    const details = {
      ...flags,
      name: 'stdin',
      waveform: waveform?.envelope(),
      saved: startsFile(output),
    };
    await writeOutput(
      output,
      await outputText(tracker.timeline(), await transcript?.read(), format, details),
    );
  } finally {
    await recognizer.close();
  }
}
