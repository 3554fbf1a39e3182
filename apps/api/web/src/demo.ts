import { encodeWav, WORKING_RATE } from '@whospoke/pipeline';
import { speakers } from './server/api.js';

// The build copies these files in.
const URLS = import.meta.glob<string>('./{voices/*/*,conversation,clips/kal}.opus', {
  base: '../../../../tools/demo',
  eager: true,
  query: '?url',
  import: 'default',
});

/** The guest's clip gives them enough speech to be named and enrolled. */
const CONVERSATION = ['./conversation.opus', './clips/kal.opus'];

const bytesOf = async (path: string): Promise<ArrayBuffer> =>
  (await fetch(URLS[path])).arrayBuffer();

/** Enrols the demo's synthetic voices, and resolves to a conversation between them and a guest. */
export async function loadDemo(): Promise<File> {
  for (const path of Object.keys(URLS).filter((path) => !CONVERSATION.includes(path))) {
    const [speaker, filename] = path.split('/').slice(-2);
    await speakers.enroll(speaker, [new File([await bytesOf(path)], filename)]);
  }
  const decoder = new OfflineAudioContext({ length: 1, sampleRate: WORKING_RATE });
  const parts = await Promise.all(
    CONVERSATION.map(async (path) => decoder.decodeAudioData(await bytesOf(path))),
  );
  const joined = await new Blob(parts.map((part) => part.getChannelData(0))).arrayBuffer();
  const wav = encodeWav(new Float32Array(joined));
  return new File([wav], 'Demo conversation.wav', { type: 'audio/wav' });
}
