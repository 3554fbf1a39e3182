import { readFileSync } from 'node:fs';
import { MemoryStore, Recognizer } from '@whospoke/pipeline';
import { expect, it } from 'vitest';
import { demoPath, take } from '../recognizer/voices.js';
import { describeStore } from './suite.js';

describeStore('memory', async () => {
  const store = new MemoryStore();
  return async () => store;
});

it.each([0.8, 0.3])(
  'names one voice of a conversation after a speaker, at %d',
  async (minConfidence) => {
    // At the lower confidence, rms alone would pass for awb.
    const recognizer = new Recognizer({ minConfidence });
    const { conversations } = recognizer;
    const { id } = (await conversations.scan(readFileSync(demoPath('conversation')))).conversation;
    await recognizer.enroll('awb', [await take('awb', 1), await take('awb', 2)]);
    const { voices } = await conversations.show(id);
    expect(voices.filter(({ speaker }) => speaker === 'awb')).toHaveLength(1);
  },
);
