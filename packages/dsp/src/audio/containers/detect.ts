import { ascii } from '../bytes/fields.js';
import type { ByteReader } from '../bytes/reader.js';
import { AudioError } from '../errors.js';
import type { Container } from './container.js';
import { skipTags } from './tags.js';
import { readWav } from './wav.js';

/**
 * The usual endings of audio and video files, in lower case with the dot, for searching folders.
 * TypeScript shares `.ts` and `.mts`: in Node, `isAudioFile` tells them apart.
 */
export const AUDIO_EXTENSIONS: readonly string[] = (
  '.3g2 .3ga .3gp .3gpp .aac .ac3 .adts .aif .aifc .aiff .alac .amr .ape .asf .au .avi .awb .bwf ' +
  '.caf .ds2 .dss .dts .dv .eac3 .ec3 .f4a .f4v .flac .flv .g722 .g729 .gsm .lbc .m2a .m2t .m2ts ' +
  '.m4a .m4b .m4r .m4v .mka .mkv .mov .mp1 .mp2 .mp3 .mp4 .mpa .mpc .mpeg .mpg .mpga .mts .mxf ' +
  '.nist .oga .ogg .ogm .ogv .oma .opus .qcp .qt .qta .ra .rf64 .rm .rmvb .shn .silk .snd .sph ' +
  '.spx .tak .ts .tta .vob .voc .w64 .wav .wave .weba .webm .wma .wmv .wtv .wv'
).split(' ');

const SIGNATURE_BYTES = 12;

const CONTAINERS: [signature: RegExp, load: () => Promise<Container>][] = [
  [/^(RIFF|RIFX|RF64|BW64)....WAVE/s, async () => readWav],
  [/^fLaC/, async () => (await import('./flac.js')).readFlac],
  [/^OggS/, async () => (await import('./ogg.js')).readOgg],
  [/^.E\xdf\xa3/, async () => (await import('./matroska.js')).readMatroska],
  [/^(\0...(ftyp|moov|wide|free|skip)|....mdat)/s, async () => (await import('./mp4.js')).readMp4],
  [/^FORM....AIF[FC]/s, async () => (await import('./aiff.js')).readAiff],
  [/^caff/, async () => (await import('./caf.js')).readCaf],
  [/^NIST_1A/, async () => (await import('./sphere.js')).readSphere],
];

export async function detectContainer(reader: ByteReader): Promise<Container> {
  if (await reader.atEnd()) throw new AudioError('not-audio', 'The file is empty.');
  await skipTags(reader);
  const signature = ascii(await reader.fill(SIGNATURE_BYTES), 0, SIGNATURE_BYTES);
  const known = CONTAINERS.find(([pattern]) => pattern.test(signature));
  if (known) return known[1]();
  return (await import('./detect-frames.js')).detectFrames(reader, signature);
}
