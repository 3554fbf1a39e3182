import { ascii } from '../audio/bytes/fields.js';
import { openStream } from '../audio/bytes/open.js';
import { ByteReader } from '../audio/bytes/reader.js';
import { damaged } from '../audio/errors.js';
import type { OpenBytes, ReadOptions } from '../audio/source.js';

/** Demuxers that read nothing but their input: no playlists, scripts or image sequences. */
const FORMATS =
  'aac,ac3,aiff,amr,ape,asf,au,avi,caf,dss,dts,dtshd,dv,eac3,flv,g722,g723_1,g729,gsm,ilbc,loas,' +
  'matroska,mov,mpc,mpc8,mpeg,mpegts,mxf,nistsphere,ogg,oma,qcp,rm,shn,sln,tak,truehd,tta,voc,' +
  'w64,wav,wtv,wv';
/** MP4 and CAF, whose index may come last. */
const NEEDS_SEEKING = /^(caff|....(ftyp|moov|mdat|wide|free|skip))/s;
/** MP4 and Matroska, whose timestamps are the player's. Players start the others at 0. */
const HAS_PLAYERS_CLOCK = /^(.E\xdf\xa3|....(ftyp|moov|mdat|wide|free|skip))/s;

function inputArguments({ path, size }: OpenBytes, signature: string): string[] {
  if (path !== undefined) return ['-protocol_whitelist', 'file', '-i', `file:${path}`];
  if (size === undefined && !NEEDS_SEEKING.test(signature)) {
    return ['-protocol_whitelist', 'pipe', '-i', 'pipe:0'];
  }
  // The cache is a temporary file, which ffmpeg unlinks as soon as it is open.
  return ['-protocol_whitelist', 'cache,pipe', '-read_ahead_limit', '-1', '-i', 'cache:pipe:0'];
}

/**
 * The audio tracks as PCM in Matroska, which keeps their times and flags. There are no bytes at
 * all if ffmpeg is not on the PATH, or cannot read the source. Closing ends the process.
 */
export async function transcode(bytes: OpenBytes, options: ReadOptions): Promise<OpenBytes> {
  // Not imported, so that a bundle for browsers can carry this file.
  const { spawn } = process.getBuiltinModule('node:child_process');
  const { pipeline } = process.getBuiltinModule('node:stream/promises');
  const reader = new ByteReader(bytes);
  const signature = ascii(await reader.fill(8), 0, 8);
  const child = spawn(
    'ffmpeg',
    [
      ...['-nostdin', '-v', 'quiet', '-threads', '1', '-formatprobesize', '65536'],
      ...(options.allowDamaged ? [] : ['-xerror']),
      ...(HAS_PLAYERS_CLOCK.test(signature) ? ['-copyts'] : []),
      ...['-format_whitelist', FORMATS, ...inputArguments(bytes, signature)],
      ...['-map', '0:a', '-map_chapters', '-1', '-c:a', 'pcm_f32le'],
      ...['-cluster_time_limit', '200', '-f', 'matroska', 'pipe:1'],
    ],
    { stdio: ['pipe', 'pipe', 'ignore'], windowsHide: true },
  );
  const succeeded = new Promise<boolean>((resolve) => {
    child.on('error', () => resolve(false)).on('exit', (code) => resolve(code === 0));
  });
  const kill = (): void => void child.kill('SIGKILL');
  // Also while the caller is not asking for samples.
  options.signal?.addEventListener('abort', kill);
  // Writing fails when ffmpeg has seen enough. A fault of the source is kept by the reader.
  pipeline(bytes.path === undefined ? reader.chunks() : [], child.stdin).catch(() => {});

  async function* output(): AsyncGenerator<Uint8Array> {
    let hasOutput = false;
    for await (const chunk of child.stdout) {
      hasOutput = true;
      yield chunk;
    }
    const isWhole = await succeeded;
    if (reader.failure) throw reader.failure;
    if (hasOutput && !isWhole && !options.allowDamaged) throw damaged('ffmpeg stops at a fault');
  }
  return {
    read: openStream(output()).read,
    async close() {
      options.signal?.removeEventListener('abort', kill);
      kill();
      await succeeded;
      child.stdout.destroy();
    },
  };
}
