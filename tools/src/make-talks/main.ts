import { execFileSync } from 'node:child_process';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { WORKING_RATE, loadAudio } from '@whospoke/dsp';
import { audioFile } from '@whospoke/dsp/node';
import { Random } from '@whospoke/models';
import { groupBySpeaker, readCorpus } from '@whospoke/pipeline/corpus';
import { formatTimeline, timelineOf } from '@whospoke/pipeline/formats';
import { program } from 'commander';
import { between } from '../channels/channel.js';
import { addSound, gainOf, reverberated, rms, samplesIn, telephoned } from '../channels/samples.js';
import { SPEECH_LEVEL, phrasesOf, script, type Manner, type Person } from './script.js';

interface Kind extends Manner {
  /** One talk is made for each of these numbers of people. */
  readonly people: readonly number[];
  readonly seconds: readonly [number, number];
  /** From each person's sound, alone on the talk's clock, to the channels of the recording. */
  record(voices: Float32Array[], random: Random): Float32Array[];
}

const [corpus, noiseFolder, output] = program
  .description('Makes talks to tune diarization on, each with an RTTM file, and folders to enrol.')
  .argument('<corpus>', 'a subfolder for each speaker')
  .argument('<noise>', 'a folder of sounds without speech')
  .argument('<output>', 'a folder for the talks')
  .parse().args;

const noises = await Promise.all(
  (await readdir(noiseFolder)).map((name) => loadAudio(audioFile(join(noiseFolder, name)))),
);

/** The voices together, over a noise that lies so many decibels under speech. */
function mixed(voices: Float32Array[], decibels: number, random: Random): Float32Array {
  const noise = noises[random.below(noises.length)];
  const gain = (SPEECH_LEVEL * gainOf(-decibels)) / rms(noise);
  const mix = voices[0].map((_, i) => gain * noise[i % noise.length] + 1e-4 * random.normal());
  for (const voice of voices) addSound(mix, voice);
  return mix;
}

const studio: Kind['record'] = (voices, random) => [mixed(voices, 35, random)];
const line: Kind['record'] = (voices, random) => [telephoned(mixed(voices, 28, random))];

const room: Kind['record'] = (voices, random) => {
  const seconds = between(random, 0.25, 0.7);
  const seats = voices.map((voice) => {
    const gain = gainOf(between(random, -10, 0));
    return reverberated(voice, seconds, random).map((sample) => gain * sample);
  });
  return [mixed(seats, between(random, 18, 32), random)];
};

/** A channel each, into which the others leak after a delay in this range. */
const leaking =
  (least: number, most: number): Kind['record'] =>
  (voices, random) =>
    voices.map((own) => {
      const channel = mixed([own], 35, random);
      for (const other of voices.filter((voice) => voice !== own)) {
        const [gain, delay] = [gainOf(between(random, -26, -12)), between(random, least, most)];
        addSound(channel, reverberated(other, 0.3, random), gain, samplesIn(delay));
      }
      return channel;
    });

const calm = { turnSeconds: [1.5, 5.5], interruptions: 0 } as const;
const lively = { turnSeconds: [0.4, 4], interruptions: 0.3 } as const;
const KINDS: Record<string, Kind> = {
  studio: {
    ...calm,
    people: [1, 1, 2, 2, 2, 3, 5, 5, 5, 10, 10, 10],
    seconds: [90, 140],
    record: studio,
  },
  brief: { ...calm, people: [1, 2, 2, 3, 3, 4, 5, 6], seconds: [15, 25], record: studio },
  debate: { ...lively, people: [2, 2, 3, 4, 5, 7], seconds: [40, 90], record: studio },
  room: { ...lively, people: [1, 2, 2, 3, 3, 4, 4, 4, 5, 6], seconds: [25, 100], record: room },
  line: {
    ...lively,
    interruptions: 0.1,
    people: [1, 1, 2, 2, 2, 2, 2, 2, 2, 3, 4],
    seconds: [30, 100],
    record: line,
  },
  bleed: { ...lively, people: [2, 2, 3], seconds: [30, 50], record: leaking(0.002, 0.01) },
  echo: { ...lively, people: [2, 2, 2], seconds: [30, 50], record: leaking(0.08, 0.45) },
  stereo: {
    ...lively,
    people: [2, 3],
    seconds: [30, 50],
    record: (voices, random) => [...room(voices, random), ...room(voices, random)],
  },
};

/** Saves one or more channels of equal length as a WAV file, by ffmpeg. */
export function saveChannels(path: string, channels: readonly Float32Array[]): void {
  const frames = new Float32Array(channels.length * channels[0].length).map(
    (_, at) => channels[at % channels.length][Math.floor(at / channels.length)],
  );
  const options = `-v error -y -f f32le -ar ${WORKING_RATE} -ac ${channels.length} -i -`;
  execFileSync('ffmpeg', [...options.split(' '), path], { input: new Uint8Array(frames.buffer) });
}

const speakers = [...groupBySpeaker(await readCorpus(corpus))];

/** Someone who talks from their first recording. A second one, if any, is there to enrol. */
async function personAt(index: number): Promise<Person> {
  const [speaker, entries] = speakers[index];
  const [talk, other] = await Promise.all(
    entries.slice(0, 2).map(({ file }) => loadAudio(audioFile(file))),
  );
  if (other) {
    await mkdir(join(output, 'enroll', speaker), { recursive: true });
    saveChannels(join(output, 'enroll', speaker, '1.wav'), [other.subarray(0, samplesIn(30))]);
  }
  return { speaker, phrases: phrasesOf(talk) };
}

/** Every third talk is among the corpus's last speakers, so that they come from one collection. */
function cast(count: number, talk: number, random: Random): number[] {
  const enrollable = [...speakers.keys()].filter((index) => speakers[index][1].length > 1);
  const from = speakers.length - count - random.below(speakers.length / 5);
  return talk % 3 === 2
    ? Array.from({ length: count }, (_, i) => from + i)
    : Array.from(random.sample(enrollable.length, count), (i) => enrollable[i]);
}

const random = new Random(1);
for (const [name, kind] of Object.entries(KINDS)) {
  await mkdir(join(output, name), { recursive: true });
  for (const [talk, count] of kind.people.entries()) {
    const people = await Promise.all(cast(count, talk, random).map(personAt));
    const lines = script(people, between(random, ...kind.seconds), kind, random);
    const duration = Math.max(...lines.map(({ end }) => end)) + 0.5;
    const voices = people.map(({ speaker }) => {
      const voice = new Float32Array(samplesIn(duration));
      for (const said of lines) {
        if (said.speaker === speaker) voice.set(said.samples, samplesIn(said.start));
      }
      return voice;
    });
    const id = `${name}-${talk + 1}`;
    saveChannels(join(output, name, `${id}.wav`), kind.record(voices, random));
    await writeFile(
      join(output, name, `${id}.rttm`),
      formatTimeline(timelineOf(lines, duration), 'rttm', { name: id }),
    );
  }
}
