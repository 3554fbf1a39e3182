import type { ByteReader } from '../bytes/reader.js';
import type { Codec } from '../codecs/codec.js';
import { AudioError, noAudioTrack } from '../errors.js';

/** Consecutive packets. Times are seconds on the container's clock, priming included. */
export interface PacketRun {
  /** A different object from the track's last one starts a new decoder. */
  readonly codec: Codec;
  readonly packets: Uint8Array[];
  /**
   * An index into the last `TrackList`, whose times are the player's. With none, each codec's
   * stream has a clock of its own, and plays straight after the one before.
   */
  readonly track?: number;
  /** When the first packet starts. */
  readonly time?: number;
  /** When the last packet ends, for a container that gives only that. */
  readonly timeAfter?: number;
  /** When the stream ends. Anything decoded beyond is padding, or was trimmed away. */
  readonly endTime?: number;
}

export interface TrackFormat {
  readonly channels: number;
  readonly sampleRate: number;
}

/** Opens a part of the file in which these tracks play together, after all that came before. */
export interface TrackList {
  readonly tracks: readonly TrackFormat[];
}

/** What a container may ask of the reading in progress. */
export interface Reading {
  /** If the container refuses the file now, ffmpeg is tried next. */
  readonly hasFallback: boolean;
  /** Throws, unless damage is allowed: then the container goes on as well as it can. */
  reportDamage(detail: string): void;
  /** Tells that an audio track, counted from 1, is left out: by the file's wish, or for an error. */
  reportSkippedTrack(track: number, error?: AudioError): void;
  /** Throws if a recording of this length is too long to read. */
  announceSeconds(seconds: number): void;
  /** The whole seconds that are not wanted at the start. The caller must pass over them. */
  claimLeadIn(): number;
}

export type Demuxed = PacketRun | TrackList;

/** Yields the packets of a file's audio tracks, as soon as their bytes arrive. */
export type Container = (reader: ByteReader, reading: Reading) => AsyncIterable<Demuxed>;

/** An audio track as a file lists it. */
export interface ListedTrack<Opened> {
  readonly isEnabled?: boolean;
  readonly isDefault?: boolean;
  /** An ISO 639-2 code. */
  readonly language?: string;
  /** Fails with `unsupported-codec` if there is no decoder for it. */
  open(): Opened | Promise<Opened>;
}

/**
 * Opens the tracks to hear. Recorders mark only their first track as the default, although each
 * holds a part of the talk, so that mark leaves out nothing but other languages. A default that
 * stands later was somebody's choice.
 */
export async function openTracks<Opened>(
  listed: readonly ListedTrack<Opened>[],
  reading: Reading,
): Promise<Opened[]> {
  const enabled = listed.filter(({ isEnabled = true }) => isEnabled);
  const candidates = enabled.length > 0 ? enabled : listed;
  const main = candidates.find(({ isDefault }) => isDefault);
  const isAlternative = ({ isDefault, language = 'und' }: ListedTrack<Opened>): boolean => {
    if (!main || isDefault) return false;
    const languages = [language, main.language ?? 'und'];
    return main !== candidates[0] || (!languages.includes('und') && language !== main.language);
  };

  const opened: Opened[] = [];
  const skipped: [track: number, error?: AudioError][] = [];
  for (const [index, track] of listed.entries()) {
    try {
      if (candidates.includes(track) && !isAlternative(track)) opened.push(await track.open());
      else skipped.push([index + 1]);
    } catch (error) {
      if (!(error instanceof AudioError && error.code === 'unsupported-codec')) throw error;
      skipped.push([index + 1, error]);
    }
  }
  const unreadable = skipped.find(([, error]) => error)?.[1];
  if (unreadable && (opened.length === 0 || reading.hasFallback)) throw unreadable;
  if (opened.length === 0) throw noAudioTrack();
  for (const [track, error] of skipped) reading.reportSkippedTrack(track, error);
  return opened;
}
