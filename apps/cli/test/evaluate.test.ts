import { existsSync, readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import {
  clip,
  copy,
  demo,
  identify,
  ok,
  refused,
  run,
  samplesOf,
  save,
  saveWav,
  scratch,
  silence,
} from './harness.js';

const VOICES = ['awb', 'rms', 'slt'];
const evaluate = (...args: string[]) => JSON.parse(ok('evaluate', ...args, '--json'));
const read = (path: string) => readFileSync(scratch(path), 'utf8');

describe('evaluate on a corpus', () => {
  it('compares methods on the same clips, and creates no store', () => {
    const { speakers, clips, methods } = evaluate(
      demo('voices'),
      '--method',
      'gmm,hc-gmm,markov',
      '--clips',
      '3',
    );
    expect({ speakers, clips }).toEqual({ speakers: VOICES, clips: 9 });
    for (const { identification, openSet, verification } of methods) {
      expect(identification.accuracy).toBe(1);
      expect(openSet.suggested).toMatchObject({ falseAccepts: 0, misses: 0 });
      expect(verification).toMatchObject({ targets: 9, nontargets: 18 });
    }
    expect(methods.map(({ clusters }) => clusters?.length)).toEqual([undefined, 3, undefined]);
    expect(existsSync(scratch('whospoke.db'))).toBe(false);
  });

  it('takes all to mean the methods that can run', () => {
    const args = ['--method', 'all', '--clips', '1', '--enroll-seconds', '5', '--components', '2'];
    const { methods } = evaluate(demo('voices'), ...args, '--codebook-size', '8');
    expect(methods.map(({ method }) => method)).toEqual(['ubm', 'gmm', 'hc-gmm', 'markov']);
  });

  it('measures an embedder of your own, on threads too', () => {
    const module = demo('../../packages/pipeline/test/node/lpc-embedder.mjs');
    const args = ['--embedder', `lpc=${module}`, '--method', 'lpc', '--clips', '2', '--jobs', '2'];
    expect(evaluate(demo('voices'), ...args).methods).toMatchObject([
      { method: 'lpc', identification: { clips: 6, correct: 6 } },
    ]);
  });

  it('never tests on a recording that it enrolled', () => {
    // Each person's second chapter is really the other's voice, so only a leak could score.
    for (const [name, other] of [
      ['awb', 'slt'],
      ['slt', 'awb'],
    ]) {
      for (const take of [1, 2]) {
        copy(demo(`voices/${name}/${take}.opus`), `swapped/${name}/first/${take}.opus`);
      }
      copy(clip(other), `swapped/${name}/second/1.opus`);
    }
    const [{ identification, bySource, openSet }] = evaluate(
      'swapped',
      '--enroll-seconds',
      '8',
      '--method',
      'gmm',
      '--min-confidence',
      '0.5',
    ).methods;
    expect(identification.correct).toBe(0);
    // With its speaker off the list, each clip meets its real owner.
    expect(openSet.current).toMatchObject({ falseAccepts: 1, misses: 1 });
    expect(bySource.map(({ source }) => source)).toEqual(['other-recording']);
    const [same] = evaluate(
      'swapped',
      '--enroll-seconds',
      '8',
      '--same-recording',
      '--clips',
      '2',
    ).methods;
    expect(same.bySource).toMatchObject([{ source: 'same-recording', clips: 4, correct: 4 }]);
  });

  it('splits a lone recording in time, and makes no clips of its silence', async () => {
    const [awb, slt] = await Promise.all(
      ['awb', 'slt'].map((name) => samplesOf(demo(`voices/${name}/1.opus`))),
    );
    const seconds = (samples: Float32Array, count: number) => samples.subarray(0, count * 16_000);
    saveWav('lone/awb/1.wav', seconds(awb, 8), silence(9), seconds(slt, 6));
    saveWav('lone/slt/1.wav', seconds(slt, 8), silence(9), seconds(awb, 6));
    const [{ identification }] = evaluate('lone', '--enroll-seconds', '8').methods;
    expect(identification).toMatchObject({ clips: 4, correct: 0 });
  });

  it('reports a bad file and a silent person, and measures the rest', () => {
    copy(demo('voices'), 'flawed');
    save('flawed/awb/0.wav', 'not audio');
    saveWav('flawed/mute/1.wav', silence(10));
    const { status, stdout, stderr } = run(['evaluate', 'flawed', '--json']);
    expect(status).toBe(2);
    expect(stderr.trim().split('\n')).toEqual([
      expect.stringContaining('0.wav'),
      expect.stringMatching(/mute.*too little/),
    ]);
    expect(JSON.parse(stdout).speakers).toEqual(VOICES);
  });

  it('gives the same figures on two threads as on one', () => {
    const rows = Array.from(
      { length: 16 },
      (_, i) => `${demo(`voices/${VOICES[i % 3]}/1.opus`)},s${i},${i / 4},${i / 4 + 8}`,
    );
    const args = [
      save('many.csv', ['path,speaker,start,end', ...rows].join('\n')),
      '--method',
      'gmm,markov',
      '--codebook-size',
      '16',
    ];
    expect(evaluate(...args, '--jobs', '2')).toEqual(evaluate(...args, '--jobs', '1'));
  });

  it('writes a report with every chart, in which names stay text', () => {
    copy(demo('voices/awb'), 'named/<b>"a"&');
    copy(demo('voices/slt'), 'named/slt');
    ok('evaluate', 'named', '--method', 'hc-gmm', '-o', 'report.html');
    const page = read('report.html');
    expect([...page.matchAll(/<h2>(.*?)<\/h2><svg/g)].map(([, title]) => title)).toEqual([
      'DET curve',
      'Accuracy against the number of speakers',
      'Scores of hc-gmm',
      'Confusion matrix of hc-gmm',
      'Clusters per speaker',
    ]);
    expect(page).toMatch(/&[#\w]+;b&[#\w]+;/);
    expect(page).not.toMatch(/<b>|NaN|undefined|Infinity|https?:/);
  });

  it.each([
    [['--collar', '0'], '--collar is for a reference RTTM, not a corpus'],
    [['--method', 'gmm,svm'], 'not svm'],
    [['--method', 'gmm,neural'], 'neural method cannot run'],
    [['--max-speakers', '1'], 'at least 2'],
    [['--clip-seconds', '0'], 'from 0.1 to 600'],
    [['--clips', '9999999'], 'million comparisons'],
  ])('refuses %j', (args, message) => {
    expect(refused('evaluate', demo('voices'), ...args)).toContain(message);
  });
});

describe('evaluate on trials', () => {
  const pairs = VOICES.flatMap((claimed) => VOICES.map((heard) => ({ claimed, heard })));
  const scoresIn = (path: string) =>
    read(path)
      .trim()
      .split('\n')
      .map((line) => line.split(' '));

  beforeAll(() => {
    save(
      'vox.txt',
      pairs
        .map(
          ({ claimed, heard }) =>
            `${Number(claimed === heard)} voices/${claimed}/1.opus clips/${heard}.opus\n`,
        )
        .join(''),
    );
  });

  it("scores a VoxCeleb list as enroll and identify would, in Kaldi's format and the list's order", () => {
    const { trials, methods } = evaluate(
      demo('.'),
      '--trials',
      'vox.txt',
      '--scores',
      'scores.txt',
      '--method',
      'gmm',
    );
    expect({ trials, eer: methods[0].verification.eer }).toEqual({ trials: 9, eer: 0 });
    const scores = scoresIn('scores.txt');
    expect(scores.map(([enroll, test]) => `${enroll} ${test}`)).toEqual(
      read('vox.txt').match(/voices.*/g),
    );

    const store = ['--db', 'awb.db', '--method', 'gmm'];
    ok('enroll', '--speaker', 'awb', demo('voices/awb/1.opus'), ...store);
    const shipped = identify(...VOICES.map(clip), ...store).map((result) =>
      expect.closeTo(result.scores[0].score, 1),
    );
    expect(scores.slice(0, 3).map(([, , score]) => Number(score))).toEqual(shipped);
  });

  it('enrols a Kaldi speaker on all their utterances', () => {
    const utterances = VOICES.flatMap((name) => [
      ...[1, 2].map((take) => [`${name}-${take}`, demo(`voices/${name}/${take}.opus`), name]),
      [`${name}-test`, clip(name), 'held-out'],
    ]);
    save('kaldi/wav.scp', utterances.map(([id, file]) => `${id} ${file}\n`).join(''));
    save('kaldi/utt2spk', utterances.map(([id, , speaker]) => `${id} ${speaker}\n`).join(''));
    save(
      'trials',
      pairs
        .map(
          ({ claimed, heard }) =>
            `${claimed} ${heard}-test ${claimed === heard ? '' : 'non'}target\n`,
        )
        .join(''),
    );
    expect(ok('evaluate', 'kaldi', '--trials', 'trials')).toMatch(/Equal error rate +0\.00%/);
    save('typo', 'awb awb-test target\nawb rsm-test nontarget\n');
    expect(refused('evaluate', 'kaldi', '--trials', 'typo')).toContain('"rsm-test"');
  });

  it('leaves out the trials of a missing file, and rejects a silent test', () => {
    const silent = scratch(saveWav('silent.wav', silence(2)));
    save(
      'gaps.txt',
      `${read('vox.txt')}1 voices/awb/1.opus gone.wav\n1 voices/awb/1.opus ${silent}\n`,
    );
    const { status, stdout, stderr } = run([
      'evaluate',
      demo('.'),
      '--trials',
      'gaps.txt',
      '--scores',
      'gaps.scores',
    ]);
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('gone.wav') });
    expect(stdout).toContain('10 trials scored');
    expect(scoresIn('gaps.scores').at(-1)![2]).toBe('-inf');
  });

  it('does not write scores over the list', () => {
    expect(refused('evaluate', demo('.'), '--trials', 'vox.txt', '--scores', 'vox.txt')).toContain(
      'one of the inputs',
    );
  });
});

describe('evaluate on a reference RTTM', () => {
  const reference = demo('conversation.rttm');

  it("gives the same error by itself as on diarize's output, with the collar's convention", () => {
    ok('diarize', demo('conversation.opus'), '-o', 'found.rttm');
    const { total } = evaluate(reference);
    expect(total.missed).toBeLessThan(0.1 * total.speech);
    expect(total.der).toBeLessThan(0.3);
    expect(evaluate(reference, '--system', 'found.rttm').total.der).toBeCloseTo(total.der, 6);
    expect(ok('evaluate', reference, '--system', reference)).toMatch(
      /rate 0\.00%[^]*0\.25 s on each side/,
    );
  });

  it('takes several references, each with its audio beside it, and compares methods', () => {
    const references = ['monday', 'tuesday'].map((day) => {
      copy(demo('conversation.opus'), `${day}/${day}.opus`);
      return save(
        `${day}/turns.rttm`,
        readFileSync(reference, 'utf8').replaceAll('conversation', day),
      );
    });
    const { methods, total, version, models } = evaluate(...references, '--method', 'ubm,gmm');
    const recordings = [{ recording: 'monday' }, { recording: 'tuesday' }];
    expect(methods).toMatchObject([
      { method: 'ubm', total, recordings },
      { method: 'gmm', recordings },
    ]);
    expect({ version, models }).toEqual({
      version: expect.stringMatching(/^\d+\.\d+\./),
      models: {},
    });
    const half = evaluate(...references, '--system', references[0]).total;
    expect(half.der).toBeCloseTo(0.5, 9);
    expect(evaluate(...references, '--system', ...references).total.der).toBeCloseTo(0, 9);
    expect(evaluate('--system', reference, reference).total.der).toBeCloseTo(0, 9);
    expect(refused('evaluate', reference, copy(reference, 'elsewhere/c.rttm'))).toContain(
      'both have',
    );
  });

  it('leaves out a recording without audio', () => {
    save(
      'two.rttm',
      `${readFileSync(reference, 'utf8')}SPEAKER gone 1 0 5 <NA> <NA> awb <NA> <NA>\n`,
    );
    const { status, stdout } = run([
      'evaluate',
      'two.rttm',
      '--audio',
      demo('.'),
      '--known-count',
      '--json',
    ]);
    const { recordings, failures } = JSON.parse(stdout);
    expect({ status, failures: failures.length }).toEqual({ status: 2, failures: 1 });
    expect(recordings).toMatchObject([
      { recording: 'conversation', systemSpeakers: recordings[0].referenceSpeakers },
    ]);
  });
});
