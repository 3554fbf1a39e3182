import { createReadStream, statSync } from 'node:fs';
import { WhospokeError, type Damage, type Store } from '@whospoke/pipeline';
import { counted } from '@whospoke/pipeline/formats';
import { openStore } from '@whospoke/pipeline/node';
import type { Command } from 'commander';
import { withRecognizer, type RecognizerFlags } from '../batch.js';
import { dbOption, examples, methodOption } from '../options.js';
import { checkExportPath, replaceFile } from '../output-file.js';
import { startProgress } from '../progress.js';
import { jsonLine, print, secondsText, table, tell, warn } from '../terminal.js';
import { inputFile } from '../values.js';

const OWNER_ONLY = 0o600;

interface JsonFlag {
  readonly json?: boolean;
}

interface ExportFlags {
  readonly skipDamaged?: boolean;
}

async function withStore<Result>(
  db: string,
  use: (store: Store) => Promise<Result>,
  options?: { readonly create: boolean },
): Promise<Result> {
  const store = await openStore(db, options);
  return use(store).finally(() => store.close());
}

const wantedText = (seconds: number): string =>
  seconds > 0 ? `${Math.ceil(seconds)} s more wanted` : '';

async function list(db: string, { json }: JsonFlag): Promise<void> {
  const people = await withStore(db, (store) => store.list());
  if (!json && people.length === 0) return tell('Nobody is enrolled.');
  const rows = people.map(({ speaker, recordings, speechSeconds, wantedSeconds }) => [
    speaker,
    String(recordings),
    secondsText(speechSeconds),
    wantedText(wantedSeconds),
  ]);
  await print(json ? jsonLine(people) : table([['Speaker', 'Recordings', 'Speech', ''], ...rows]));
}

async function show(db: string, name: string, { json }: JsonFlag): Promise<void> {
  const person = await withStore(db, (store) => store.show(name));
  const { speaker, speechSeconds, wantedSeconds, recordings } = person;
  const heading = [
    `${speaker}: ${secondsText(speechSeconds)} of speech`,
    wantedText(wantedSeconds),
  ];
  const rows = recordings.map(({ id, speechSeconds, addedAt, label }) => [
    id,
    secondsText(speechSeconds),
    addedAt.slice(0, 'YYYY-MM-DD'.length),
    label ?? '',
  ]);
  const text = table([heading]) + table([['Recording', 'Speech', 'Added', 'From'], ...rows]);
  await print(json ? jsonLine(person) : text);
}

async function rename(db: string, name: string, newName: string): Promise<void> {
  await withStore(db, (store) => store.rename(name, newName));
  tell(`Renamed ${name} to ${newName}.`);
}

async function merge(db: string, name: string, into: string): Promise<void> {
  await withStore(db, (store) => store.merge(name, into));
  tell(`Merged ${name} into ${into}.`);
}

async function check(db: string, { json }: JsonFlag): Promise<void> {
  const damage = await withStore(db, (store) => store.check());
  await print(json ? jsonLine(damage) : table(damage.map(({ message }) => [message])));
  if (damage.length === 0) return tell('The store is sound.');
  throw new WhospokeError(
    'store-damaged',
    'The store is damaged. To rescue the rest, run "speakers export FILE --skip-damaged", and ' +
      'import that into a new store.',
  );
}

async function remove(flags: RecognizerFlags, name: string, recording?: string): Promise<void> {
  const audible = await withRecognizer(flags, async ({ store, conversations }) => {
    if (recording !== undefined) return store.removeRecording(name, recording).then(() => []);
    // Listing also names any saved voices that are theirs, so that the erasure reaches those too.
    const heard = await conversations.list({ speaker: name }).catch(() => []);
    await store.remove(name);
    return heard.filter(({ audio }) => audio);
  });
  tell(`Erased ${recording === undefined ? name : `recording ${recording} of ${name}`}.`);
  for (const { id, title } of audible) {
    warn(
      `The kept audio of "${title}" still holds their voice. To erase it: whospoke conversations remove ${id}`,
    );
  }
}

async function exportVoices(db: string, file: string, flags: ExportFlags): Promise<void> {
  await checkExportPath(file, db);
  const leaveOut = ({ message }: Damage): void => warn(`${message} It was left out.`);
  const onDamage = flags.skipDamaged ? leaveOut : undefined;
  await withStore(db, (store) => replaceFile(file, store.export({ onDamage }), OWNER_ONLY));
  tell(`Wrote ${file}. It holds recordings of people's voices, so keep it private.`);
}

async function* readWithProgress(file: string): AsyncGenerator<Uint8Array> {
  const { size } = statSync(file);
  const stream = createReadStream(file);
  const progress = startProgress('Importing', 1);
  try {
    for await (const chunk of stream) {
      progress.update(Math.min(1, stream.bytesRead / size));
      yield chunk;
    }
  } finally {
    progress.stop();
  }
}

async function importVoices(db: string, file: string): Promise<void> {
  const { speakers, recordings, conversations } = await withStore(
    db,
    (store) => store.import(readWithProgress(file)),
    { create: true },
  );
  const counts = [counted(speakers, 'speaker'), counted(recordings, 'new recording')];
  if (conversations !== undefined) counts.push(counted(conversations, 'new conversation'));
  tell(`Imported ${new Intl.ListFormat('en-GB').format(counts)}.`);
}

export function addSpeakersCommand(program: Command): void {
  const speakers = program
    .command('speakers')
    .summary('list, rename, merge, remove, check, export and import people')
    .description('Look after the people in a store.')
    .addOption(dbOption())
    // A store serves every method. This lets a script pass the same options to every command.
    .addOption(methodOption().hideHelp())
    .configureHelp({ showGlobalOptions: true })
    .addHelpText(
      'after',
      examples(
        'whospoke speakers list',
        'whospoke speakers rename Guest "Guest of honour"',
        'whospoke speakers remove Host --recording ID    # show lists the ids',
        'whospoke speakers export voices.whospoke',
        'whospoke speakers import voices.whospoke --db other.db',
      ),
    );
  const db = (): string => speakers.opts<{ db: string }>().db;

  speakers
    .command('list')
    .description('list everyone, with their seconds of speech')
    .option('--json', 'print a JSON array')
    .action((flags: JsonFlag) => list(db(), flags));
  speakers
    .command('show <name>')
    .description("list a person's recordings")
    .option('--json', 'print a JSON object')
    .action((name: string, flags: JsonFlag) => show(db(), name, flags));
  speakers
    .command('rename <name> <new-name>')
    .description('give a person another name')
    .action((name: string, newName: string) => rename(db(), name, newName));
  speakers
    .command('merge <name> <into>')
    .description("give one person's recordings and conversations to another")
    .action((name: string, into: string) => merge(db(), name, into));
  speakers
    .command('check')
    .description('read the whole store, and list what is damaged')
    .option('--json', 'print a JSON array')
    .action((flags: JsonFlag) => check(db(), flags));
  speakers
    .command('remove <name>')
    .description("erase a person's name, speech and models")
    .option('--recording <id>', 'erase only this recording')
    .action((name: string, flags: { recording?: string }) =>
      remove(speakers.opts(), name, flags.recording),
    );
  speakers
    .command('export <file>')
    .description("write everyone's recordings, and the saved conversations, to one file")
    .option('--skip-damaged', 'leave out what is damaged, to rescue the rest')
    .action((file: string, flags: ExportFlags) => exportVoices(db(), file, flags));
  speakers
    .command('import')
    .argument('<file>', 'a file from speakers export', inputFile)
    .description('add the people in an exported file')
    .action((file: string) => importVoices(db(), file));
}
