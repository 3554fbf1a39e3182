// What the microphone hears goes to the browser's disk as it comes, and stays there until the
// server has it. So closing a dialog, a reload or a failed save loses none of it.
import { useQuery } from '@tanstack/preact-query';
import { encodeWav, WORKING_RATE } from '@whospoke/pipeline';
import { createStore, delMany, getMany, set, setMany, keys } from 'idb-keyval';
import { queryClient } from '../server/queries.js';
import { listen } from './microphone.js';

export interface TakeInfo {
  readonly id: string;
  readonly title: string;
  /** Whose speech it is. A live session has none. */
  readonly speaker?: string;
  readonly seconds: number;
  /** Of a live session: how much of it the server has stored. */
  readonly savedSeconds: number;
  readonly chunks: number;
}

type Pcm = Uint8Array<ArrayBuffer>;

const METER_RANGE_DB = 60;
/** The server's word on what it has stored trails by up to this much. Less is not worth keeping. */
const NEGLIGIBLE_SECONDS = 3;
const WAV_HEADER = encodeWav(new Float32Array(0));

/** A take's information is under its id, and its 16-bit chunks under `[id, index]`. */
const disk = createStore('whospoke', 'takes');

const chunkKeys = ({ id, chunks }: TakeInfo): IDBValidKey[] =>
  Array.from({ length: chunks }, (_, index) => [id, index]);

const refresh = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ['takes'] });

export class Take {
  info: TakeInfo;
  /** Of the last chunk, from 0 to 1 on a decibel scale. */
  level = 0;

  constructor(kind: string, speaker?: string) {
    const now = new Date();
    const time = now.toLocaleString('sv').replaceAll(':', '.');
    const [id, title] = [String(now.getTime()), `${kind} ${time}`];
    this.info = { id, title, speaker, seconds: 0, savedSeconds: 0, chunks: 0 };
  }

  /** Runs `work` with the take left out of the unsaved ones, in every tab. */
  async hold<Result>(work: () => Promise<Result>): Promise<Result> {
    // Without locks there is no microphone either, and `record` says why.
    const held = navigator.locks ? navigator.locks.request(this.info.id, work) : work();
    try {
      return await held;
    } finally {
      void refresh();
    }
  }

  /** Records until `signal` aborts. */
  async record(
    onChunk: (samples: Float32Array, pcm: Pcm) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const full = new AbortController();
    await listen(
      (samples) => {
        const pcm = encodeWav(samples).slice(WAV_HEADER.length);
        const { id, chunks, seconds } = this.info;
        const length = seconds + samples.length / WORKING_RATE;
        this.info = { ...this.info, chunks: chunks + 1, seconds: length };
        const entries: [IDBValidKey, unknown][] = [
          [[id, chunks], pcm],
          [id, this.info],
        ];
        setMany(entries, disk).catch(() => full.abort());
        const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
        this.level = Math.max(0, 1 + (20 * Math.log10(peak)) / METER_RANGE_DB);
        onChunk(samples, pcm);
      },
      AbortSignal.any([signal, full.signal]),
    );
    if (full.signal.aborted) throw new Error('The browser has no room for more of the recording.');
  }

  async markSaved(savedSeconds: number): Promise<void> {
    this.info = { ...this.info, savedSeconds };
    await set(this.info.id, this.info, disk);
  }
}

export async function fileOfTake(take: TakeInfo): Promise<File> {
  const audio = new Blob(
    (await getMany<Pcm>(chunkKeys(take), disk)).filter((each) => each !== undefined),
  );
  const header = new DataView(WAV_HEADER.slice().buffer);
  header.setUint32(4, header.byteLength - 8 + audio.size, true);
  header.setUint32(header.byteLength - 4, audio.size, true);
  return new File([header, audio], `${take.title}.wav`, { type: 'audio/wav' });
}

const erase = (take: TakeInfo): Promise<void> => delMany([take.id, ...chunkKeys(take)], disk);

export async function discardTake(take: TakeInfo): Promise<void> {
  await erase(take);
  await refresh();
}

/** Gives a speaker's takes to their new name, or without one erases them. */
export async function moveTakes(from: string, speaker?: string): Promise<void> {
  for (const take of await unsavedTakes()) {
    if (take.speaker !== from) continue;
    await (speaker === undefined ? erase(take) : set(take.id, { ...take, speaker }, disk));
  }
}

/** Also erases the live sessions that the server turned out to have. */
async function unsavedTakes(): Promise<TakeInfo[]> {
  if (!navigator.locks) return [];
  const ids = (await keys(disk)).filter((id) => typeof id === 'string');
  const { held = [] } = await navigator.locks.query();
  const free = ids.filter((id) => !held.some(({ name }) => name === id));
  const takes = (await getMany<TakeInfo>(free, disk)).filter((each) => each !== undefined);
  const isSaved = ({ speaker, seconds, savedSeconds }: TakeInfo): boolean =>
    speaker === undefined && seconds - savedSeconds < NEGLIGIBLE_SECONDS;
  await Promise.all(takes.filter(isSaved).map(erase));
  return takes.filter((take) => !isSaved(take));
}

export function useUnsavedTakes(): readonly TakeInfo[] {
  return useQuery({ queryKey: ['takes'], queryFn: unsavedTakes }).data ?? [];
}
