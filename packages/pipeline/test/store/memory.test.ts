import { MemoryStore } from '@whospoke/pipeline';
import { describeStore } from './suite.js';

describeStore('memory', async () => {
  const store = new MemoryStore();
  return async () => store;
});
