import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { program } from 'commander';
import { loadAudio, WORKING_RATE, type Timeline } from '@whospoke/pipeline';
import { findRecordings, readRttm } from '@whospoke/pipeline/corpus';
import { percent, timelineOf } from '@whospoke/pipeline/formats';
import { audioFile, openRecognizer } from '@whospoke/pipeline/node';
import { labelTranscript, parseTranscript } from '@whospoke/pipeline/transcripts';

interface ReferenceWord {
  readonly speaker: string;
  readonly word: string;
  readonly start: number;
  readonly end: number;
}

const WORDS_SUFFIX = '.words.jsonl';

const [folder] = program
  .description('The share of words that get the right speaker, in two-channel calls.')
  .argument(
    '<folder>',
    `recordings, each beside NAME.rttm and NAME${WORDS_SUFFIX} of {speaker, word, start, end}`,
  )
  .option('--reference-only', 'measure only the merge, on the reference turns')
  .parse().args;

/** Words whose voice is their speaker's, when voices and speakers are paired by most words in common. */
function rightWords(timeline: Timeline, reference: readonly ReferenceWord[]): number {
  // The transcript knows nothing of speakers: not even its segments follow them.
  const words = reference.map(({ word, start, end }) => ({ word, start, end }));
  const { segments } = labelTranscript(timeline, parseTranscript(JSON.stringify({ words })));
  const voices = segments.flatMap((segment) => segment.words ?? []).map(({ voice }) => voice);
  const speakers = [...new Set(reference.map(({ speaker }) => speaker))];
  let pairs = timeline.speakers
    .flatMap(({ voice }) =>
      speakers.map((speaker) => {
        const shared = reference.filter(
          (word, i) => word.speaker === speaker && voices[i] === voice,
        );
        return { voice, speaker, count: shared.length };
      }),
    )
    .sort((a, b) => b.count - a.count);
  let right = 0;
  while (pairs.length > 0) {
    const [best] = pairs;
    right += best.count;
    pairs = pairs.filter(({ voice, speaker }) => voice !== best.voice && speaker !== best.speaker);
  }
  return right;
}

async function monoMix(file: string): Promise<Float32Array> {
  const [left, right] = await Promise.all(
    [1, 2].map((channel) => loadAudio(audioFile(file), { channel })),
  );
  return left.map((sample, i) => (sample + right[i]) / 2);
}

const ids = (await readdir(folder))
  .filter((name) => name.endsWith(WORDS_SUFFIX))
  .map((name) => name.slice(0, -WORDS_SUFFIX.length));
const files = await findRecordings(folder, ids);
const recognizer = await openRecognizer({});

const SOURCES: Record<string, (id: string) => Promise<Timeline>> = {
  async 'reference turns'(id) {
    const turns = (await readRttm(join(folder, `${id}.rttm`))).get(id) ?? [];
    return timelineOf(turns, Math.max(...turns.map(({ end }) => end)));
  },
  'two channels': (id) => recognizer.diarize(files.get(id)!),
  'mono mix': async (id) =>
    recognizer.diarize({ samples: await monoMix(files.get(id)!), sampleRate: WORKING_RATE }),
};

for (const [name, timelineFor] of Object.entries(SOURCES).slice(
  0,
  program.opts().referenceOnly ? 1 : undefined,
)) {
  let [right, total] = [0, 0];
  for (const id of ids) {
    const lines = (await readFile(join(folder, id + WORDS_SUFFIX), 'utf8')).trim().split('\n');
    const words = lines
      .map((line): ReferenceWord => JSON.parse(line))
      .sort((a, b) => a.start - b.start);
    right += rightWords(await timelineFor(id), words);
    total += words.length;
  }
  console.log([name, percent(right / total), `${right} of ${total} words`].join('\t'));
}
await recognizer.close();
