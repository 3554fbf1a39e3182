// Saves many conversations with made-up embeddings, and then searches them with a real clip.
import { readFileSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Random, normalize } from '@whospoke/models';
import { Recognizer, encodeWav, loadAudio } from '@whospoke/pipeline';
import { openRecognizer } from '@whospoke/pipeline/node';
import { program } from 'commander';
import { runCli } from './command.js';
import { median, warmMs } from './speed/stopwatch.js';
import { markdown } from './speed/table.js';

const VOICES_EACH = 10;
const TURNS_EACH = 200;
const TURN_SECONDS = 9;
/** The clip's speaker is in one conversation of this many. */
const SOUGHT_EVERY = 500;
/** One of them is in each conversation. */
const HOSTS = 100;
const BATCH = 100;
const TIMED_SAVES = 20;
const CLIP = fileURLToPath(new URL('../../demo/clips/slt.opus', import.meta.url));

const CONVERSATION = new URL('../../demo/conversation.opus', import.meta.url);

const [db] = program
  .description('Measures saving and searching as an archive grows. It runs the built command too.')
  .argument('<db>', 'a new SQLite file, or an empty postgres:// database')
  .option('--conversations <n>', `each has ${VOICES_EACH} voices`, Number, 10_000)
  .parse().args;
const { conversations: total } = program.opts<{ conversations: number }>();

const recognizer = await openRecognizer({ db, create: true, networkThreads: 1 });
const { model, method, vector: sought } = await recognizer.embed(CLIP);
const random = new Random(1);
const stranger = (): Float32Array => normalize(sought.map(() => random.normal()));
/** The same person on another day, at a cosine of about 0.9. */
const again = (person: Float32Array): Float32Array =>
  normalize(stranger().map((noise, i) => 3 * person[i] + noise));
const hosts = Array.from({ length: HOSTS }, stranger);

const cpuMs = (): number => (process.cpuUsage().user + process.cpuUsage().system) / 1000;

/** Links and stores one conversation, as `scan` does after diarizing it. Returns its CPU time. */
async function save(
  { conversations }: Recognizer | typeof recognizer,
  number: number,
): Promise<number> {
  const vectors = Array.from({ length: VOICES_EACH }, stranger);
  vectors[0] = again(hosts[number % HOSTS]);
  if (number % SOUGHT_EVERY === 1) vectors[1] = again(sought);
  const quality = { seconds: 180, band: 'wide', cohortMean: 0 } as const;
  const diarization = {
    method,
    duration: TURNS_EACH * TURN_SECONDS,
    warnings: [],
    waveform: { secondsPerPeak: 1, peaks: Array.from({ length: 1800 }, () => random.uniform()) },
    embeddings: vectors.map((vector, cluster) => [cluster, { vector, ...quality }] as const),
    turns: Array.from({ length: TURNS_EACH }, (_, i) => {
      const start = i * TURN_SECONDS;
      return { start, end: start + TURN_SECONDS, cluster: i % VOICES_EACH, confidence: 1 };
    }),
  };
  const details = { title: `${number}.mp3`, file: `/shows/${number}.mp3`, options: {} };
  const before = cpuMs();
  await conversations.commit({ model, hash: String(number), details, diarization });
  return cpuMs() - before;
}

/** The median CPU time of saving those up to `last`, and of a whole scan after them. */
async function costsAt(last: number): Promise<{ save: number; scan: number }> {
  const saves: number[] = [];
  for (let number = last - BATCH + 1; number <= last; number++) {
    saves.push(await save(recognizer, number));
  }
  const scans: number[] = [];
  const audio = readFileSync(CONVERSATION);
  for (let take = 1; take <= 3; take++) {
    const wav = encodeWav(await loadAudio(audio, { end: 30 + (last + take) / total }));
    const before = cpuMs();
    await recognizer.conversations.scan(wav);
    scans.push(cpuMs() - before);
  }
  return { save: median(saves.slice(-TIMED_SAVES)), scan: median(scans) };
}

const early = await costsAt(BATCH);
// Those between come in by import, which is quicker as it links nothing.
for (let first = BATCH + 1; first <= total - BATCH; first += BATCH) {
  const small = new Recognizer({ method: await recognizer.method() });
  for (let number = first; number < first + BATCH; number++) await save(small, number);
  await recognizer.store.import(small.store.export());
}
const late = await costsAt(total);

const { found } = await recognizer.voices.find(CLIP);
const findMs = await warmMs(() => recognizer.voices.find(CLIP));
const embedMs = await warmMs(() => recognizer.embed(CLIP));
await recognizer.close();
const [cold, embedding] = [runCli('find', CLIP, '--db', db), runCli('embed', CLIP)];

const title = `${total * VOICES_EACH} saved voices, with ${method}; times are CPU ms`;
const rows = [
  ['Scanning 30 s of audio as the 100th conversation', early.scan],
  ['The same as the last', late.scan],
  ['Only linking and storing the 100th', early.save],
  ['The same for the last', late.save],
  [
    `Conversations found, of ${Math.ceil(total / SOUGHT_EVERY)}`,
    found.filter(({ file }) => file).length,
  ],
  ['Warm search, with the embedding of its clip', findMs],
  ['That embedding alone', embedMs],
  ['The command `find`, from cold', 1000 * cold.cpuSeconds],
  ['The command `embed`, from cold', 1000 * embedding.cpuSeconds],
  ['Peak memory of `find`, MB', cold.peakBytes / 1e6],
  ['The store, MB', db.includes('://') ? undefined : statSync(db).size / 1e6],
];
console.log(markdown({ title, header: ['Measure', 'Value'], rows }));
