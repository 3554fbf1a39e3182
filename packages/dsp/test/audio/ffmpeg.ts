import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, onTestFinished, vi } from 'vitest';
import { demoFile } from './helpers.js';

const folder = mkdtempSync(join(tmpdir(), 'whospoke-audio-'));
afterAll(() => rmSync(folder, { recursive: true }));

const ffmpeg = (args) => execFileSync('ffmpeg', ['-v', 'error', '-y', ...args], { maxBuffer: 1e8 });
export const PICTURE = '-f lavfi -i testsrc=size=64x48:rate=10:duration=5';

/** The same 5.5 s of speech as each writer saves it. A recipe that ends in `-` writes to a pipe. */
export const RECIPES = {
  '48 kHz 24-bit stereo WAV': '-ar 48000 -ac 2 -c:a pcm_s24le -f wav',
  '44.1 kHz float WAV': '-ar 44100 -c:a pcm_f32le -f wav',
  'WAV at an odd rate': '-ar 37801 -f wav',
  'mu-law WAV': '-ar 8000 -c:a pcm_mulaw -f wav',
  'IMA ADPCM WAV': '-ar 22050 -c:a adpcm_ima_wav -f wav',
  'stereo Microsoft ADPCM WAV': '-ar 11025 -ac 2 -c:a adpcm_ms -f wav',
  'piped WAV': '-ar 16000 -f wav -',
  'piped RF64': '-ar 16000 -rf64 always -f wav -',
  'MP3 in WAV': '-ar 22050 -c:a libmp3lame -f wav',
  AIFF: '-ar 44100 -f aiff',
  'piped AIFF': '-ar 16000 -f aiff -',
  'little-endian AIFF-C': '-ar 16000 -c:a pcm_s16le -f aiff',
  'float CAF': '-ar 44100 -c:a pcm_f32be -f caf',
  'piped A-law CAF': '-ar 8000 -c:a pcm_alaw -f caf -',
  'CAF with ALAC': '-ar 16000 -c:a alac -f caf',
  'CAF with Opus': '-c:a libopus -f caf',
  FLAC: '-ar 44100 -sample_fmt s16 -f flac',
  'piped 24-bit stereo FLAC': '-ar 11025 -ac 2 -f flac -',
  MP3: '-ar 44100 -b:a 64k -f mp3',
  'variable-rate stereo MP3': '-ar 24000 -ac 2 -q:a 5 -write_id3v1 1 -metadata title=x -f mp3',
  'piped 8 kHz MP3': '-ar 8000 -f mp3 -',
  MP2: '-ar 32000 -b:a 64k -f mp2',
  ADTS: '-ar 44100 -f adts',
  '16 kHz ADTS with a tag': '-ar 16000 -write_id3v2 1 -f adts',
  'Ogg Opus': '-c:a libopus -f ogg',
  '5.1 Ogg Opus': '-af pan=5.1|c0=c0 -c:a libopus -f ogg',
  'Ogg Vorbis': '-ar 44100 -c:a libvorbis -f ogg',
  'Ogg FLAC': '-ar 16000 -c:a flac -f ogg',
  'Ogg video': `${PICTURE} -c:v libtheora -c:a libvorbis -f ogg`,
  WebM: '-c:a libopus -f webm',
  'WebM without a duration': '-c:a libopus -live 1 -f webm -',
  'WebM video': `${PICTURE} -c:v libvpx -c:a libvorbis -f webm`,
  'Matroska with AAC': '-c:a aac -f matroska',
  'Matroska with FLAC': '-ar 16000 -c:a flac -f matroska',
  'Matroska with MP3': '-c:a libmp3lame -f matroska',
  'Matroska with mu-law': '-ar 8000 -c:a pcm_mulaw -f matroska',
  'Matroska with A-law': '-ar 8000 -c:a pcm_alaw -f matroska',
  'Matroska with PCM': '-ar 16000 -c:a pcm_s16le -f matroska',
  'M4A with its index last': '-c:a aac -f ipod',
  'stereo M4A with its index first': '-ar 22050 -ac 2 -c:a aac -movflags faststart -f ipod',
  'lossless M4A': '-ar 16000 -c:a alac -f ipod',
  'fragmented MP4': '-c:a aac -movflags empty_moov -frag_duration 500000 -f mp4 -',
  'MP4 video': `${PICTURE} -c:v mpeg4 -c:a aac -f mp4`,
  'MP4 with Opus': '-c:a libopus -f mp4',
  'MP4 with MP3': '-c:a libmp3lame -f mp4',
  'QuickTime with PCM': `${PICTURE} -c:v mpeg4 -ar 16000 -c:a pcm_s16be -f mov`,
};

let files = 0;

export const clipPath = (name) => fileURLToPath(demoFile(`clips/${name}.opus`));

export function saved(bytes, name = String(files++)) {
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

/** From now until the test ends, there is no ffmpeg to fall back on. */
export function hideFfmpeg() {
  vi.stubEnv('PATH', '');
  onTestFinished(() => void vi.unstubAllEnvs());
}

export function encode(recipe, inputOptions = [], source = clipPath('awb')) {
  const input = [...inputOptions, '-i', source];
  const [options, isPiped] = [recipe.split(' '), recipe.endsWith(' -')];
  const path = join(folder, String(files++));
  const printed = ffmpeg([
    ...input,
    ...options.slice(0, isPiped ? -1 : undefined),
    '-fflags',
    '+bitexact',
    isPiped ? '-' : path,
  ]);
  return new Uint8Array(isPiped ? printed : readFileSync(path));
}

/** The first channel at 16 kHz, as ffmpeg decodes it. */
export function reference(bytes, { opus = false, track = 0, channel = 0, name = undefined } = {}) {
  const path = saved(bytes, name);
  const decoder = opus ? ['-c:a', 'libopus', '-request_sample_fmt', 'flt'] : [];
  const output =
    `-map 0:a:${track} -af aformat=flt,pan=mono|c0=c${channel} -ar 16000 -f f32le -`.split(' ');
  return new Float32Array(new Uint8Array(ffmpeg([...decoder, '-i', path, ...output])).buffer);
}
