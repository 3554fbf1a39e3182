import { setImmediate } from 'node:timers/promises';
import {
  describeError,
  readAudio,
  WhospokeError,
  WORKING_RATE,
  type AudioSource,
  type TrackEvent,
  type TrackOptions,
} from '@whospoke/pipeline';
import { Waveform } from '@whospoke/pipeline/charts';
import { openRecognizer } from '@whospoke/pipeline/node';
import { recognizerConfig } from '../batch.js';
import { readOptions } from '../options.js';
import { checkOutputs, startsFile, writeOutput } from '../output-file.js';
import { STOP_SIGNALS, jsonLine, print, reportError } from '../terminal.js';
import type { TimelineFlags } from './files.js';
import { LiveDisplay, LiveText } from './live-display.js';
import { chosenFormat, outputText, type OutputFormat } from './output.js';
import { transcriptsOf } from './transcripts.js';

export interface StreamFlags extends TimelineFlags {
  readonly rate?: number;
  readonly channels?: number;
  readonly encoding?: 's16le' | 'f32le';
}

type Render = (events: readonly TrackEvent[], seconds: number) => string;

function withRateHint(error: unknown): unknown {
  if (describeError(error).code !== 'not-audio') return error;
  const message = 'Standard input is empty or in no known audio format. For raw PCM, give --rate.';
  return new WhospokeError('not-audio', message);
}

/** Audio from standard input until it ends or Ctrl-C. A fault ends it too, and is reported. */
async function* listen(flags: StreamFlags): AsyncGenerator<Float32Array> {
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
    for await (const samples of readAudio(source, readOptions(flags))) {
      heard = true;
      yield samples;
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

/** Tracks standard input live. */
export async function trackStream(
  flags: StreamFlags,
  options: TrackOptions & { readonly speakers?: readonly string[] },
): Promise<void> {
  if (process.stdin.isTTY) {
    throw new WhospokeError('invalid-argument', 'Nothing is piped in. See whospoke track --help.');
  }
  const { output } = flags;
  const toFile = output !== undefined;
  const transcript = (await transcriptsOf(['-'], [], flags)).get('-');
  await checkOutputs(
    toFile ? [output] : [],
    ['/dev/stdin', transcript?.path, flags.background],
    flags.db,
  );
  const format =
    (await chosenFormat(flags)) ?? (toFile || process.stdout.isTTY ? 'text' : 'events');
  const render = transcript && !toFile ? undefined : liveRender(format, toFile);

  const recognizer = await openRecognizer(await recognizerConfig(flags));
  const tracker = await recognizer
    .tracker({ ...options, live: true })
    .finally(() => recognizer.store.close());
  const waveform = format === 'html' ? new Waveform() : undefined;
  let seconds = 0;
  for await (const samples of listen(flags)) {
    seconds += samples.length / WORKING_RATE;
    waveform?.push(samples);
    const events = tracker.push(samples);
    const text = render?.(events, seconds);
    if (text && !(await print(text))) break;
  }

  const events = tracker.finish();
  if (render) await print(render(events, seconds));
  if (render && !toFile) return;
  const { duration, turns, speakers, method } = events.find((event) => event.type === 'summary')!;
  const details = {
    ...flags,
    name: 'stdin',
    waveform: waveform?.envelope(),
    saved: startsFile(output),
  };
  await writeOutput(
    output,
    await outputText(
      { duration, turns, speakers, method },
      await transcript?.read(),
      format,
      details,
    ),
  );
}
