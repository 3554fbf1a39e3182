import { expect, it } from 'vitest';
import { run, save, scratch } from './harness.js';

const env = {
  ...process.env,
  WHOSPOKE_MODELS: '',
  WHOSPOKE_CACHE: scratch('cache'),
  HF_HUB_OFFLINE: '1',
};
const models = (...args: string[]) => run(['models', ...args], { env });

it('says what is missing, and why', () => {
  expect(models('status')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/segmentation +missing\nembedding +missing\n.*HF_HUB_OFFLINE/),
  });
});

it('fails to pull with a line for each model', () => {
  expect(models('pull', 'pulled')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^error: The segmentation .*\nerror: The embedding .*\n$/),
  });
});

it('names a file that is not a model', () => {
  save('wrong/embedding.onnx', 'not a model');
  expect(models('status', 'wrong')).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/embedding +wrong/),
    stderr: expect.stringMatching(/^error: .*wrong.embedding\.onnx does not load/),
  });
});
