// Writes tools/demo: synthetic voices, clips and a conversation. Needs an ffmpeg built with flite.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CLIP, CONVERSATION, ENROLLMENT } from './script.js';

const DEMO = fileURLToPath(new URL('../../demo', import.meta.url));
const RAW = ['-f', 's16le', '-ar', '16000', '-ac', '1'];
const BYTES_PER_SECOND = 32_000;
const FLITE_VOICES = { awb: 'awb', rms: 'rms', slt: 'slt', kal: 'kal16' };
const GUEST = 'kal';

function ffmpeg(args: string[], input?: Buffer): Buffer {
  return execFileSync('ffmpeg', ['-v', 'error', '-y', ...args], { input, maxBuffer: 2 ** 28 });
}

function speak(voice: keyof typeof FLITE_VOICES, text: string): Buffer {
  const source = `flite=voice=${FLITE_VOICES[voice]}:text='${text}'`;
  return ffmpeg(['-f', 'lavfi', '-i', source, ...RAW, '-']);
}

function save(path: string, pcm: Buffer): void {
  const file = join(DEMO, path);
  mkdirSync(dirname(file), { recursive: true });
  ffmpeg([...RAW, '-i', '-', '-c:a', 'libopus', '-b:a', '24k', '-bitexact', file], pcm);
}

for (const voice of Object.keys(FLITE_VOICES) as (keyof typeof FLITE_VOICES)[]) {
  const folder = voice === GUEST ? 'guest' : `voices/${voice}`;
  ENROLLMENT.forEach((text, i) => save(`${folder}/${i + 1}.opus`, speak(voice, text)));
  save(`clips/${voice}.opus`, speak(voice, CLIP));
}

const pause = Buffer.alloc(0.4 * BYTES_PER_SECOND);
const parts: Buffer[] = [];
let rttm = '';
for (const [voice, text] of CONVERSATION) {
  const speech = speak(voice, text);
  const times = [Buffer.concat(parts), speech].map((pcm) => pcm.length / BYTES_PER_SECOND);
  const [onset, duration] = times.map((seconds) => seconds.toFixed(3));
  rttm += `SPEAKER conversation 1 ${onset} ${duration} <NA> <NA> ${voice} <NA> <NA>\n`;
  parts.push(speech, pause);
}
save('conversation.opus', Buffer.concat(parts));
writeFileSync(join(DEMO, 'conversation.rttm'), rttm);
