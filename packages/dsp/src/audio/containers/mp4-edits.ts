// Edit lists (ISO/IEC 14496-12, section 8.6.6), of which mediabunny reads only where they start.
import { ascii, bigEndian, viewOf } from '../bytes/fields.js';
import { damaged } from '../errors.js';
import { AUDIO_LIMITS, limitExceeded } from '../limits.js';
import { boxesAt } from './mp4-boxes.js';

const EMPTY_EDIT = -1;
/** The rate 1, in 16.16 fixed point. */
const NORMAL_RATE = 0x10000;

/** A stretch of a track that is played. All times are in seconds. */
export interface Edit {
  /** Where it plays, on the player's clock. */
  readonly start: number;
  /** Where it lies among mediabunny's timestamps, which put the first edit where it plays. */
  readonly from: number;
  readonly seconds: number;
  readonly rate: number;
}

const UNEDITED: readonly Edit[] = [{ start: 0, from: 0, seconds: Infinity, rate: 1 }];

/** What follows the version and two dates: a timescale in `mvhd` and `mdhd`, an id in `tkhd`. */
function fieldAfterDates([header]: Uint8Array[]): number {
  const value = header && bigEndian(header, header[0] === 1 ? 20 : 12, 4);
  if (!(value >= 0)) throw damaged('its index is malformed');
  return value;
}

function parseEdits(list: Uint8Array, movieScale: number, mediaScale: number): readonly Edit[] {
  const view = viewOf(list);
  const width = list[0] === 1 ? 8 : 4;
  const count = view.getUint32(4);
  if (count > AUDIO_LIMITS.edits) {
    throw limitExceeded(`The audio has more than ${AUDIO_LIMITS.edits} edits.`);
  }
  const edits: Edit[] = [];
  let start = 0;
  let shift: number | undefined;
  for (let i = 0, at = 8; i < count; i++, at += 2 * width + 4) {
    const seconds = bigEndian(list, at, width) / movieScale;
    const ticks = width === 8 ? Number(view.getBigInt64(at + width)) : view.getInt32(at + width);
    const rate = view.getInt32(at + 2 * width) / NORMAL_RATE;
    // At a rate of 0 a picture dwells, and sound is silent.
    if (ticks !== EMPTY_EDIT && rate > 0.01) {
      shift ??= start - ticks / mediaScale;
      // A writer of fragments cannot know how long its last edit is.
      const length = seconds === 0 && i === count - 1 ? Infinity : seconds;
      edits.push({ start, from: ticks / mediaScale + shift, seconds: length, rate });
    }
    start += seconds;
  }
  return edits.length > 0 ? edits : UNEDITED;
}

export interface TrackBox {
  readonly box: Uint8Array;
  readonly edits: readonly Edit[];
}

/** The audio tracks of an index, by their ids. */
export function parseTrackBoxes(index: Uint8Array): Map<number, TrackBox> {
  const tracks = new Map<number, TrackBox>();
  const movieHeader = boxesAt(index, 'moov', 'mvhd');
  for (const box of boxesAt(index, 'moov', 'trak')) {
    if (!boxesAt(box, 'mdia', 'hdlr').some((handler) => ascii(handler, 8, 4) === 'soun')) continue;
    const [list] = boxesAt(box, 'edts', 'elst');
    const mediaScale = fieldAfterDates(boxesAt(box, 'mdia', 'mdhd'));
    const edits = list ? parseEdits(list, fieldAfterDates(movieHeader), mediaScale) : UNEDITED;
    tracks.set(fieldAfterDates(boxesAt(box, 'tkhd')), { box, edits });
  }
  return tracks;
}
