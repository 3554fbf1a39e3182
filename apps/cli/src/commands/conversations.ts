import {
  WhospokeError,
  describeError,
  type Conversation,
  type ScanResult,
} from '@whospoke/pipeline';
import { findAudioFiles } from '@whospoke/pipeline/corpus';
import { clockTime, counted, terminalText } from '@whospoke/pipeline/formats';
import type { Command } from 'commander';
import { runJobs, withRecognizer, type FileRecognizer, type RecognizerFlags } from '../batch.js';
import {
  addBatchOptions,
  addMethodOptions,
  addReadOptions,
  dbOption,
  examples,
  minConfidenceOption,
  readOptions,
  type BatchFlags,
  type ReadFlags,
} from '../options.js';
import { startProgress } from '../progress.js';
import { jsonLine, print, reportError, reportFailure, table, tell, warn } from '../terminal.js';
import { addCountOptions, type CommandFlags } from '../timelines/command.js';
import { writeTimelines, type TimelineFlags, type TimelineSource } from '../timelines/files.js';
import { addOutputOptions } from '../timelines/output.js';

export interface StoreFlags extends RecognizerFlags {
  readonly json?: boolean;
}

type ScanFlags = StoreFlags & ReadFlags & BatchFlags & Pick<CommandFlags, 'count' | 'min' | 'max'>;

/** A subcommand with the options that choose a store and a method. */
export function storeCommand(parent: Command, usage: string, description: string): Command {
  const command = parent.command(usage).description(description).addOption(dbOption());
  return addMethodOptions(command).optionsGroup('Options:');
}

const voicesText = ({ voices }: Conversation): string =>
  [...new Set(voices.map(({ speaker, voice }) => speaker ?? voice))].join(', ') || 'no speech';

const SCAN_NOTES: Record<ScanResult['status'], string> = {
  added: '',
  embedded: ' (embedded with this model too)',
  moved: ' (moved here)',
  unchanged: ' (saved already)',
};

async function scan(paths: string[], flags: ScanFlags): Promise<void> {
  const { count, min: minSpeakers, max: maxSpeakers } = flags;
  const options = { ...readOptions(flags), count, minSpeakers, maxSpeakers };
  const files = await findAudioFiles(paths, { onWarning: warn });
  const jobs = files.map((audio) => ({ kind: 'scan' as const, audio, options }));
  let added = 0;
  // A reader that leaves does not stop the saving.
  for await (const [{ audio: file }, outcome] of runJobs('Scanning', jobs, flags)) {
    if (!outcome.ok) {
      reportFailure(outcome.error, file);
      if (flags.json) await print(jsonLine({ file, status: 'error', error: outcome.error }));
      continue;
    }
    const { status, conversation } = outcome.value;
    const { id, method, voices, warnings = [] } = conversation;
    for (const { message } of warnings) warn(`${file}: ${message}`);
    if (count !== undefined && count !== conversation.options.count) {
      warn(`${file} was saved without this --count. To apply it, run: conversations analyze`);
    }
    if (status === 'added') added++;
    await print(
      flags.json
        ? jsonLine({ file, status, conversation: id, voices, method })
        : `${terminalText(`${file}: ${voicesText(conversation)}${SCAN_NOTES[status]}`)}\n`,
    );
  }
  if (added > 0) tell(`Saved ${counted(added, 'conversation')}. Next: whospoke voices list`);
}

export function addScanCommand(program: Command): void {
  const command = program
    .command('scan')
    .summary('diarize recordings, and save them for naming and search')
    .description(
      'Diarize recordings, and save their timelines and voices in the store. No audio is kept. ' +
        'What is saved already is passed over, wherever it has moved.',
    )
    .argument('<path...>', 'audio files, or folders to search for them')
    .addOption(minConfidenceOption())
    .option('--json', 'print one JSON object per file')
    .addOption(dbOption());
  addMethodOptions(addBatchOptions(addReadOptions(addCountOptions(command))))
    .addHelpText('after', examples('whospoke scan episodes/', 'whospoke scan calls/ --count 2'))
    .action(scan);
}

async function list(flags: StoreFlags & { readonly speaker?: string }): Promise<void> {
  const { speaker } = flags;
  const all = await withRecognizer(flags, ({ conversations }) => conversations.list({ speaker }));
  if (!flags.json && all.length === 0) return tell('No conversation is saved.');
  const rows = all.map((conversation) => {
    const { id, file, title, duration, state } = conversation;
    const voices = duration === null ? state : voicesText(conversation);
    return [id, duration === null ? '' : clockTime(duration, 0), file ?? title, voices];
  });
  await print(flags.json ? jsonLine(all) : table([['Id', 'Length', 'File', 'Voices'], ...rows]));
}

function savedTimelines({ conversations }: FileRecognizer): TimelineSource {
  return async function* (files, wanted) {
    for (const audio of files) {
      try {
        const { id, state, timeline } = await conversations.show(await conversations.idOf(audio));
        if (!timeline) throw new WhospokeError('job-failed', `Its analysis is ${state}.`);
        const waveform = wanted.waveform ? await conversations.waveform(id) : undefined;
        yield [{ audio }, { ok: true, value: { ...timeline, waveform } }];
      } catch (error) {
        yield [{ audio }, { ok: false, error: describeError(error) }];
      }
    }
  };
}

async function analyze(file: string, flags: ScanFlags): Promise<void> {
  const { count, min: minSpeakers, max: maxSpeakers } = flags;
  const conversation = await withRecognizer(flags, async ({ conversations }) => {
    const id = await conversations.idOf(file);
    await conversations.requestAnalysis(id, { count, minSpeakers, maxSpeakers });
    const progress = startProgress('Analysing', 1);
    return conversations.analyze(id, { onProgress: progress.update }).finally(progress.stop);
  });
  for (const { message } of conversation.warnings ?? []) warn(`${file}: ${message}`);
  await print(`${terminalText(`${file}: ${voicesText(conversation)}`)}\n`);
}

function remove(files: string[], flags: StoreFlags): Promise<void> {
  return withRecognizer(flags, async ({ conversations }) => {
    for (const file of await findAudioFiles(files, { onWarning: warn })) {
      try {
        await conversations.remove(await conversations.idOf(file, { evenIfChanged: true }));
        tell(`Erased the conversation of ${file}.`);
      } catch (error) {
        reportError(error, file);
      }
    }
  });
}

export function addConversationsCommand(program: Command): void {
  const conversations = program
    .command('conversations')
    .summary('list, show and remove saved conversations')
    .description(
      'Look after the conversations that scan has saved. Give each by its file or its id.',
    )
    .addHelpText(
      'after',
      examples(
        'whospoke conversations list --speaker Host',
        'whospoke conversations show episodes/1.mp3 -o 1.html',
        'whospoke conversations show episodes/ --transcript --format vtt --output-dir named/',
        'whospoke conversations remove episodes/1.mp3',
      ),
    );
  storeCommand(conversations, 'list', 'list them, newest first')
    .option('--speaker <name>', 'only those in which this person speaks')
    .option('--json', 'print a JSON array')
    .action(list);
  addOutputOptions(
    storeCommand(
      conversations,
      'show <path...>',
      'write their timelines, with names as they are now',
    ),
  ).action((paths: string[], flags: TimelineFlags) =>
    withRecognizer(flags, (recognizer) => writeTimelines(paths, flags, savedTimelines(recognizer))),
  );
  addCountOptions(
    storeCommand(conversations, 'analyze <file>', 'diarize one again, in place of its turns'),
  ).action(analyze);
  storeCommand(conversations, 'remove <path...>', 'erase them from the store; files stay').action(
    remove,
  );
}
