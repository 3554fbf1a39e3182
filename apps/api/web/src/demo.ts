import { WORKING_RATE } from '@whospoke/pipeline';
import { api } from './api.js';
import { Take } from './audio/take.js';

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
    await api.enroll(speaker, [new File([await bytesOf(path)], filename)]);
  }
  const decoder = new OfflineAudioContext({ length: 1, sampleRate: WORKING_RATE });
  const take = new Take();
  for (const path of CONVERSATION) {
    take.push((await decoder.decodeAudioData(await bytesOf(path))).getChannelData(0));
  }
  return take.file('Demo conversation');
}
