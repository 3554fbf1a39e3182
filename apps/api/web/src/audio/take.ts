import { encodeWav, WORKING_RATE } from '@whospoke/pipeline';

/** Bounds the tab's memory: an hour takes 230 MB. */
const MAX_KEPT_SECONDS = 3600;
const METER_RANGE_DB = 60;

/** What the microphone has heard so far. */
export class Take {
  private readonly chunks: Float32Array[] = [];
  private length = 0;
  /** Of the last chunk, from 0 to 1 on a decibel scale. */
  level = 0;

  get seconds(): number {
    return this.length / WORKING_RATE;
  }

  push(samples: Float32Array): void {
    if (this.seconds < MAX_KEPT_SECONDS) this.chunks.push(samples);
    this.length += samples.length;
    const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
    this.level = Math.max(0, 1 + (20 * Math.log10(peak)) / METER_RANGE_DB);
  }

  /** Its first hour, as a WAV file named after `title`. */
  async file(title: string): Promise<File> {
    const joined = await new Blob(this.chunks as BlobPart[]).arrayBuffer();
    const wav = encodeWav(new Float32Array(joined));
    return new File([wav], `${title}.wav`, { type: 'audio/wav' });
  }
}
