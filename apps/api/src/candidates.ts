import type { Store } from '@whospoke/pipeline';

/** Splits `speakers=A,B` at its commas, unless that whole text is somebody's name. */
export async function candidates(store: Store, given?: string[]): Promise<string[] | undefined> {
  if (!given?.some((text) => text.includes(','))) return given?.filter(Boolean);
  const enrolled = new Set((await store.list()).map(({ speaker }) => speaker));
  return given
    .flatMap((text) => (enrolled.has(text.trim().normalize()) ? text : text.split(',')))
    .filter(Boolean);
}
