import { api } from './api.js';

// The build copies these files in.
const URLS = import.meta.glob<string>('../../../../tools/demo/{voices/*/*,conversation}.opus', {
  eager: true,
  query: '?url',
  import: 'default',
});

async function fileAt(path: string): Promise<File> {
  const response = await fetch(URLS[path]);
  return new File([await response.blob()], path.slice(path.lastIndexOf('/') + 1));
}

/** Enrols the demo's synthetic voices, and resolves to a conversation between them and a guest. */
export async function loadDemo(): Promise<File> {
  const [conversation, ...recordings] = Object.keys(URLS).sort();
  for (const path of recordings) {
    const [speaker] = path.split('/').slice(-2);
    await api.enroll(speaker, [await fileAt(path)]);
  }
  return fileAt(conversation);
}
