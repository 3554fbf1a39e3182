import { joinSamples } from '@whospoke/dsp';
import { Recognizer, WORKING_RATE, type RecognizerOptions, type Turn } from '@whospoke/pipeline';
import { percent } from '@whospoke/pipeline/formats';
import { program } from 'commander';
import { agreedSeconds } from './timelines/agreement.js';
import { loadClips, roundTable } from './timelines/talk.js';

const CODEBOOK_SIZES = [8, 16, 64, 256];
const GROUP_SIZES = [2, 3, 4, 5, 6, 7, 8, 9, 10];
const ROUNDS = 3;
/** Seconds not scored on each side of a change: half a block, which no codebook can split. */
const COLLAR = 0.47;

const [enrollFolder, testFolder] = program
  .description(
    "The markov paper's experiment: the share of talk that a tracker names rightly, against " +
      'the size of the codebook and the number of speakers.',
  )
  .argument('<enroll>', 'a folder of enrolment speech, with a subfolder for each person')
  .argument('<test>', 'the same for short clips, which are joined into talks')
  .parse().args;

const [enrollment, clips] = [await loadClips(enrollFolder), await loadClips(testFolder)];
const people = [...clips.keys()].filter((speaker) => enrollment.has(speaker));

const nameless = (turns: readonly Turn[]): Turn[] =>
  turns.map((turn) => ({ ...turn, speaker: null }));

/** Everyone is in one group, but for those left over. */
async function accuracy(recognizer: Recognizer, size: number): Promise<number> {
  let [right, named] = [0, 0];
  for (let first = 0; first + size <= people.length; first += size) {
    const group = people.slice(first, first + size);
    const table = roundTable(clips, group);
    const talk = Array.from({ length: ROUNDS * size }, () => table.next().value);
    const audio = {
      samples: joinSamples(talk.map(({ samples }) => samples)),
      sampleRate: WORKING_RATE,
    };
    const { turns } = await recognizer.track(audio, { speakers: group, closedSet: true });
    const scored = talk.map((turn) => ({
      ...turn,
      start: turn.start + COLLAR,
      end: turn.end - COLLAR,
    }));
    right += agreedSeconds(scored, turns);
    named += agreedSeconds(nameless(scored), nameless(turns));
  }
  return right / named;
}

async function printRow(label: string, options: RecognizerOptions): Promise<void> {
  const recognizer = new Recognizer(options);
  for (const speaker of people) {
    const audio = enrollment
      .get(speaker)!
      .map((samples) => ({ samples, sampleRate: WORKING_RATE }));
    await recognizer.enroll(speaker, audio, { force: true });
  }
  const cells = [label];
  for (const size of GROUP_SIZES) cells.push(percent(await accuracy(recognizer, size)));
  console.log(cells.join('\t'));
}

console.log(['speakers', ...GROUP_SIZES].join('\t'));
for (const codebookSize of CODEBOOK_SIZES) {
  await printRow(`markov, ${codebookSize}`, { method: 'markov', settings: { codebookSize } });
}
await printRow('default method', {});
