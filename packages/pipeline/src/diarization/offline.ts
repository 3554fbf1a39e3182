// A whole recording's voices, named and written as turns.
import { WORKING_RATE } from '@whospoke/dsp';
import { groupBy } from '../core/group-by.js';
import { voiceId, type TrackEvent, type VoiceTurn } from '../core/timeline.js';
import { scoreAudio, type Candidates } from '../identification/candidates.js';
import { decide } from '../identification/decision.js';
import { isFrameScorer, type Embedding } from '../methods/method.js';
import { pooled, type Blocks, type Speech } from './chunks.js';
import { mixed } from './crosstalk.js';
import { Diarizer, type Voice } from './diarizer.js';
import type { Enrolled } from './enrolled.js';
import { anonymousLabels, nameVoices, recognized, type Name } from './naming.js';
import { MAX_VOICES, type Settings } from './options.js';
import type { Engine } from './tracker.js';
import { tuningOf } from './tuning.js';
import { TurnWriter, type Attribution, type Label } from './turns.js';

/** What is known of one of a timeline's voices, beside its turns. */
export interface VoiceDetails extends Label {
  /** Of all its unshared speech. */
  readonly embedding: Embedding;
}

interface LabelledVoice {
  readonly label: Label;
  readonly speech: Speech;
  readonly attributions: readonly Attribution[];
}

/** A recording up to this long may be a clip of one person, as `identify` takes it to be. */
const CLIP_SAMPLES = 60 * WORKING_RATE;

/** Decides when the audio has ended. */
export class OfflineEngine implements Engine {
  private readonly diarizer: Diarizer;
  private readonly writer = new TurnWriter();
  private voices: LabelledVoice[] = [];
  private clip?: Float32Array[] = [];
  private samples = 0;

  constructor(
    private readonly blocks: Blocks,
    private readonly enrolled: Enrolled,
    private readonly settings: Settings,
  ) {
    const { first } = enrolled;
    const isFree = settings.min === 1 && settings.max === MAX_VOICES;
    const closedSet =
      settings.closedSet && isFree && first && isFrameScorer(first.scorer)
        ? { size: first.names.length, scorer: first.scorer }
        : undefined;
    const recognize =
      first && blocks.method === blocks.embedder && tuningOf(blocks.embedder).heedsNames
        ? (speech: Speech) => recognized(speech, first)
        : undefined;
    this.diarizer = new Diarizer(blocks, settings, closedSet, recognize);
  }

  get turns(): readonly VoiceTurn[] {
    return this.writer.turns;
  }

  async push(channels: readonly Float32Array[]): Promise<TrackEvent[]> {
    if ((this.samples += channels[0].length) > CLIP_SAMPLES) this.clip = undefined;
    this.clip?.push(mixed(channels));
    await this.diarizer.push(channels);
    return [];
  }

  async finish(): Promise<TrackEvent[]> {
    const found = await this.diarizer.finish();
    const candidates = await this.enrolled.candidates();
    const names = candidates ? await this.namesOf(found, candidates) : [];
    this.voices = this.labelled(found, names, candidates?.names ?? []);
    const events = this.voices
      .flatMap(({ label, attributions }) => attributions.map((said) => ({ label, said })))
      .sort((a, b) => a.said.start - b.said.start)
      .flatMap(({ label, said }) => this.writer.write(label, said));
    return [...events, ...this.writer.settle(Infinity)];
  }

  /** After `finish`, in order of first appearance. */
  details(): VoiceDetails[] {
    return this.voices.map(({ label, speech }) => ({
      ...label,
      embedding: this.blocks.embedder.space.embed(speech.forEmbedding),
    }));
  }

  private async namesOf(
    voices: readonly Voice[],
    candidates: Candidates,
  ): Promise<(Name | undefined)[]> {
    const { settings, clip, enrolled } = this;
    if (voices[0]?.candidate !== undefined) {
      return voices.map(({ candidate }) => {
        const place = candidates.ids.indexOf(enrolled.first!.ids[candidate!]);
        return place < 0 ? undefined : { speaker: candidates.names[place], confidence: 1 };
      });
    }
    const closedSet = settings.closedSet && enrolled.isComplete;
    const names = nameVoices(voices, candidates, { ...settings, closedSet });
    if (!clip || voices.length === 0 || names.some(Boolean)) return names;
    // A clip scores a little otherwise in one piece than in chunks, and `identify` has the last word.
    const scored = await scoreAudio(clip, candidates);
    const { speaker, confidence } = decide(candidates, scored, { ...settings, top: 1 });
    if (speaker === null) return names;
    const place = candidates.names.indexOf(speaker);
    const fits = voices.map(({ speech }) => candidates.scorer.score(speech.forNaming).llrs[place]);
    return names.with(fits.indexOf(Math.max(...fits)), { speaker, confidence });
  }

  /** Voices with one name become one. `voices` are in order of first appearance. */
  private labelled(
    voices: readonly Voice[],
    names: readonly (Name | undefined)[],
    enrolled: readonly string[],
  ): LabelledVoice[] {
    const anonymous = anonymousLabels((name) => enrolled.includes(name));
    const people = groupBy(voices.keys(), (i) => names[i]?.speaker ?? i);
    return [...people.values()].map((own, index) => ({
      label: {
        voice: voiceId(index),
        speaker:
          names[own[0]]?.speaker ?? (this.settings.labelStrangers ? anonymous.next().value : null),
      },
      speech: pooled(
        this.blocks,
        own.map((i) => voices[i].speech),
      ),
      attributions: own.flatMap((i) =>
        voices[i].attributions.map((said) => ({
          ...said,
          confidence: said.confidence * (names[i]?.confidence ?? 1),
        })),
      ),
    }));
  }
}
