import { statSync } from 'node:fs';
import { Random } from '@whospoke/models';
import { Recognizer, WORKING_RATE, loadAudio, loadMethod } from '@whospoke/pipeline';
import { encodeBackground, statisticsOf } from '@whospoke/pipeline/training';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { VOICES, audioOf, clip, joined, part, silence, take } from '../recognizer/voices.js';

const method = await loadMethod('ubm');

async function recognizerOf(voices, through = async (audio) => audio) {
  const recognizer = new Recognizer({ method });
  for (const voice of voices) {
    await recognizer.enroll(voice, [
      await through(await take(voice, 1)),
      await through(await take(voice, 2)),
    ]);
  }
  return recognizer;
}

/** At 8 kHz and back, so that only the sound tells its bandwidth. */
async function narrowed({ samples }) {
  const halved = await loadAudio({ samples, sampleRate: 2 * WORKING_RATE });
  return audioOf(await loadAudio({ samples: halved, sampleRate: WORKING_RATE / 2 }));
}

const changed = ({ samples }, change) => audioOf(samples.map(change));
const everyone = await recognizerOf(VOICES);

describe('the ubm method', () => {
  it('ships a background model of at most 8 MB', () => {
    const file = new URL('../../src/methods/ubm/background.bin', import.meta.url);
    expect(statSync(file).size).toBeLessThanOrEqual(8e6);
  });

  it('gives the same frames however the audio is cut', async () => {
    const { samples } = part(await clip('slt'), 0, 1.5);
    const framesOf = (cuts) => {
      const listener = method.frontEnd.open();
      const pushed = [0, ...cuts].map((start, i) =>
        listener.push(samples.subarray(start, cuts[i])),
      );
      const parts = [...pushed, listener.finish()];
      return ['features', 'isSpeech'].map((key) =>
        Buffer.concat(
          parts
            .map((frames) => frames[key].data ?? frames[key])
            .map((a) => Buffer.from(a.buffer, a.byteOffset, a.byteLength)),
        ),
      );
    };
    const whole = framesOf([]);
    fc.assert(
      fc.property(fc.array(fc.nat(samples.length), { maxLength: 20 }), (cuts) =>
        framesOf(cuts.sort((a, b) => a - b)).every((bytes, i) => bytes.equals(whole[i])),
      ),
      { seed: 1, numRuns: 25 },
    );
  });

  it('gives the same score at any loudness', async () => {
    const audio = await clip('awb');
    const loud = await everyone.identify(audio);
    const quiet = await everyone.identify(changed(audio, (sample) => sample / 30));
    expect(quiet.scores[0].score).toBeCloseTo(loud.scores[0].score, 0);
  });

  it.each(VOICES)('knows %s in noise, under hum and over a telephone', async (voice) => {
    const audio = await clip(voice);
    const random = new Random(1);
    const noisy = changed(audio, (sample) => sample + 0.005 * random.normal());
    const humming = changed(
      audio,
      (sample, i) => sample + 0.05 * Math.sin((100 * Math.PI * i) / WORKING_RATE),
    );
    for (const heard of [noisy, humming, await narrowed(audio)]) {
      expect((await everyone.identify(heard)).speaker).toBe(voice);
    }
  });

  it('knows people enrolled over a telephone, beside one who was not', async () => {
    const recognizer = await recognizerOf(['awb', 'rms'], narrowed);
    await recognizer.enroll('slt', await take('slt'));
    for (const voice of VOICES) {
      expect((await recognizer.identify(await clip(voice))).speaker).toBe(voice);
    }
  });

  it('calls a stranger unknown in a short or a long clip, with one or several enrolled', async () => {
    const stranger = await clip('kal');
    const clips = [part(stranger, 0, 2), joined(...new Array(12).fill(stranger))];
    for (const speakers of [VOICES, ...VOICES.map((voice) => [voice])]) {
      for (const audio of clips) {
        expect((await everyone.identify(audio, { speakers })).status).toBe('unknown');
      }
    }
  });

  it('hears nobody in a melody, and will not enrol it', async () => {
    const pitchAt = (i) => 220 * 2 ** (((Math.floor(i / 4000) * 5) % 12) / 12);
    const melody = changed(silence(20), (_, i) => {
      const phase = (2 * Math.PI * pitchAt(i) * i) / WORKING_RATE;
      return 0.2 * Math.exp(-(i % 4000) / 2000) * (Math.sin(phase) + 0.4 * Math.sin(2 * phase));
    });
    expect((await everyone.identify(melody)).speechSeconds).toBeLessThan(1);
    await expect(everyone.enroll('melody', melody)).rejects.toMatchObject({
      code: 'too-little-speech',
    });
  });

  it('scores a person alike whoever else is enrolled', async () => {
    const audio = await clip('rms');
    const alone = await (await recognizerOf(['rms'])).identify(audio);
    expect((await everyone.identify(audio)).scores[0]).toEqual(alone.scores[0]);
  });

  it('says what its LLRs would be among fewer candidates', async () => {
    const { samples } = await clip('rms');
    const { statistics } = await statisticsOf(method, [samples], 'test');
    const scoresAmong = async (speakers) =>
      (await everyone.candidates(speakers)).scorer.score(statistics);
    const all = await scoresAmong(VOICES);
    expect(all.among([1]).llrs).toEqual((await scoresAmong(['rms'])).llrs);
    expect(all.among([0, 2]).llrs).toEqual((await scoresAmong(['awb', 'slt'])).llrs);
    expect(all.among([1]).llrs[0]).not.toBe(all.llrs[1]);
  });

  it('verifies with the help of the others in the store', async () => {
    const audio = part(await clip('rms'), 0, 2);
    const helped = await everyone.verify('rms', audio);
    const alone = await (await recognizerOf(['rms'])).verify('rms', audio);
    expect(helped.scores).toEqual(alone.scores);
    // The others score low, which shows that the clip is not like everyone's.
    const odds = ({ confidence }) => confidence / (1 - confidence);
    expect(odds(helped)).toBeGreaterThan(2 * odds(alone));
    expect(await everyone.verify('awb', audio)).toMatchObject({ confidence: expect.closeTo(0, 3) });
    for (const voice of VOICES) {
      expect((await everyone.verify(voice, await clip('kal'))).status).toBe('unknown');
    }
  });

  it.each([
    [1, 'invalid-background'],
    [3, 'newer-format'],
  ])('refuses a background model of format %i', async (version, code) => {
    const background = encodeBackground({ version } as never);
    await expect(loadMethod('ubm', { background })).rejects.toMatchObject({ code });
  });

  it('refuses a background model that is some other file', async () => {
    for (const background of [new Uint8Array(0), new TextEncoder().encode('not a model')]) {
      await expect(loadMethod('ubm', { background })).rejects.toMatchObject({
        code: 'invalid-background',
      });
    }
  });
});
