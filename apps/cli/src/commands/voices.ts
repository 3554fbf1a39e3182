import { WhospokeError, type Span, type Voice } from '@whospoke/pipeline';
import { clockTime, counted } from '@whospoke/pipeline/formats';
import type { Command } from 'commander';
import { withRecognizer } from '../batch.js';
import { confidenceText } from '../identification.js';
import {
  addMethodOptions,
  addReadOptions,
  dbOption,
  examples,
  minConfidenceOption,
  readOptions,
  type ReadFlags,
} from '../options.js';
import {
  jsonLine,
  onSkippedTrack,
  print,
  reportError,
  secondsText,
  table,
  tell,
  warn,
} from '../terminal.js';
import { positiveInteger, seconds } from '../values.js';
import { storeCommand, type StoreFlags } from './conversations.js';

const spanText = ({ start, end }: Span): string => `${clockTime(start, 0)}-${clockTime(end, 0)}`;

const placeText = ({ file, title, listen }: Voice['appearances'][number]): string =>
  `${file ?? title} at ${spanText(listen)}`;

async function list(flags: StoreFlags & { readonly all?: boolean }): Promise<void> {
  const found = await withRecognizer(flags, async ({ voices }) => {
    const recurring = flags.all ? [] : await voices.list({ minConversations: 2 });
    return recurring.length > 0 ? recurring : voices.list();
  });
  if (flags.json) return void (await print(jsonLine(found)));
  if (found.length === 0) return tell('No voice is saved. Scan some recordings.');
  const rows = found.map(({ voice, speaker, seconds, appearances }) => [
    voice,
    speaker ?? '',
    String(appearances.length),
    clockTime(seconds, 0),
    placeText(appearances[0]),
  ]);
  await print(table([['Voice', 'Name', 'Conversations', 'Talk', 'Listen'], ...rows]));
}

async function show(voice: string, flags: StoreFlags): Promise<void> {
  const found = await withRecognizer(flags, ({ voices }) => voices.show(voice));
  const rows = found.appearances.map((each) => [clockTime(each.seconds, 0), placeText(each)]);
  const text = table([[found.voice, found.speaker ?? '']]) + table([['Talk', 'Listen'], ...rows]);
  await print(flags.json ? jsonLine(found) : text);
}

function name(voice: string, name: string, flags: StoreFlags & { force?: boolean }): Promise<void> {
  return withRecognizer(flags, async ({ voices, conversations }) => {
    const enrollment = await voices.name(voice, name, { force: flags.force, onSkippedTrack });
    const { speaker, speechSeconds, warnings, failures } = enrollment;
    for (const { message } of warnings) warn(message);
    for (const { label, error } of failures) warn(`${label} was left out: ${error.message}`);
    const { length } = await conversations.list({ speaker });
    tell(
      `${voice} is now ${speaker}, with ${secondsText(speechSeconds)} of speech enrolled, ` +
        `and is named in ${counted(length, 'conversation')}.`,
    );
  });
}

export function addVoicesCommand(program: Command): void {
  const command = program
    .command('voices')
    .summary('list and name the voices of saved conversations')
    .description('A voice keeps its id from one saved conversation to the next. Name it once.')
    .addHelpText(
      'after',
      examples(
        'whospoke voices list',
        'whospoke voices name voice-1 Host',
        'whospoke voices split voice-1 episodes/7.mp3    # that is someone else',
      ),
    );
  storeCommand(command, 'list', 'list those that recur, with a place to listen to each')
    .option('--all', 'also those that are heard only once')
    .option('--json', 'print a JSON array')
    .action(list);
  storeCommand(command, 'show <id>', 'list where a voice speaks')
    .option('--json', 'print a JSON object')
    .action(show);
  storeCommand(command, 'name <id> <name>', 'enrol a voice, and show its name everywhere')
    .option('--force', 'even if it sounds like someone else')
    .action(name);
  storeCommand(
    command,
    'unname <id>',
    'take a wrong name off, with the speech that name enrolled',
  ).action(async (voice: string, flags: StoreFlags) => {
    await withRecognizer(flags, ({ voices }) => voices.unname(voice));
    tell(`${voice} has no name now.`);
  });
  storeCommand(command, 'split <id> <file>', 'make it another voice in one conversation').action(
    async (voice: string, file: string, flags: StoreFlags) => {
      const other = await withRecognizer(flags, async ({ voices, conversations }) =>
        voices.split(voice, await conversations.idOf(file)),
      );
      tell(`In ${file}, ${voice} is now ${other}.`);
    },
  );
  storeCommand(command, 'join <id> <into>', 'make two voices one').action(
    async (voice: string, into: string, flags: StoreFlags) => {
      await withRecognizer(flags, ({ voices }) => voices.join(voice, into));
      tell(`${voice} is now ${into}.`);
    },
  );
}

interface FindFlags extends StoreFlags, ReadFlags, Partial<Span> {
  readonly speaker?: string;
  readonly top?: number;
}

/** The turns that a line of text has room for. */
const SHOWN_TURNS = 3;

function turnsText(turns: readonly Span[]): string {
  const more = turns.length - SHOWN_TURNS;
  return (
    turns.slice(0, SHOWN_TURNS).map(spanText).join(', ') + (more > 0 ? ` and ${more} more` : '')
  );
}

async function find(clip: string | undefined, flags: FindFlags): Promise<void> {
  const { speaker, top, start, end } = flags;
  if ((clip === undefined) === (speaker === undefined)) {
    throw new WhospokeError('invalid-argument', 'Give a clip or --speaker, and not both.');
  }
  // The threshold is this search's alone, and must not give anyone a lasting name.
  const { minConfidence, ...config } = flags;
  const findings = await withRecognizer(config, ({ voices }) =>
    clip === undefined
      ? voices.findSpeaker(speaker!, { top, minConfidence })
      : voices
          .find(clip, { ...readOptions(flags), top, minConfidence, start, end, onSkippedTrack })
          .catch((error: unknown) => reportError(error, clip)),
  );
  if (!findings) return;
  const { found, searched, unsearched, method } = findings;
  if (unsearched > 0) {
    warn(
      `${counted(unsearched, 'conversation')} could not be searched, having no embeddings of ` +
        `this ${method} model. Scan again to add them.`,
    );
  }
  if (found.length === 0) return tell(`Not found in ${counted(searched, 'conversation')}.`);
  const rows = found.map((each) => [
    each.file ?? each.title,
    each.speaker ?? each.voice,
    confidenceText(each.confidence),
    turnsText(each.turns),
  ]);
  await print(
    flags.json
      ? found.map((each) => jsonLine({ ...each, method })).join('')
      : table([['File', 'Voice', 'Confidence', 'Turns'], ...rows]),
  );
}

export function addFindCommand(program: Command): void {
  const command = program
    .command('find')
    .summary('find a voice in the saved conversations')
    .description('List the saved conversations in which someone speaks, best first.')
    .argument('[clip]', 'an audio file of that one person')
    .option('--speaker <name>', 'look for someone who is enrolled')
    .option('--top <n>', 'list only the best n', positiveInteger)
    .addOption(minConfidenceOption())
    .option('--json', 'print one JSON object per conversation found')
    .addOption(dbOption());
  addReadOptions(command)
    .option('--start <time>', 'listen to the clip from this time, such as 75 or 1:15', seconds)
    .option('--end <time>', 'listen up to this time', seconds);
  addMethodOptions(command)
    .addHelpText('after', examples('whospoke find clip.wav', 'whospoke find --speaker Host --json'))
    .action(find);
}
