import {
  Waveform,
  pieSvg,
  speakerColors,
  timeAxisSvg,
  waveformSvg,
} from '@whospoke/pipeline/charts';
import { timelineOf } from '@whospoke/pipeline/formats';
import fc from 'fast-check';
import { expect, it } from 'vitest';

const secondEach = (speakers: (string | null)[]) =>
  timelineOf(
    speakers.map((speaker, start) => ({ start, end: start + 1, speaker })),
    speakers.length,
  );

it('outlines audio by its true peaks, in bounded space, however it arrives', () => {
  const samples = Float32Array.from({ length: 150_001 }, (_, i) => Math.sin(i * i) * (i % 977));
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 200_000 }), (size) => {
      const waveform = new Waveform(1);
      for (let at = 0; at < samples.length; at += size) {
        waveform.push(samples.subarray(at, at + size));
      }
      const { peaks, secondsPerPeak: width } = waveform.envelope();
      expect(peaks.length).toBeLessThanOrEqual(2048);
      expect(peaks).toEqual(
        Array.from({ length: Math.ceil(samples.length / width) }, (_, i) =>
          Math.max(...samples.subarray(i * width, (i + 1) * width).map(Math.abs)),
        ),
      );
    }),
    { seed: 1, numRuns: 10 },
  );
});

it('gives every voice its own colour, and keeps it as the timeline grows', () => {
  const speakers = [null, ...Array.from({ length: 40 }, (_, i) => `speaker-${i}`)];
  const colorsIn = (order: typeof speakers) =>
    speakers.map((speaker) => speakerColors(secondEach(order))(speaker));
  const colors = colorsIn(speakers);
  expect(new Set(colors).size).toBe(speakers.length);
  expect(colorsIn([...speakers, 'speaker-9'])).toEqual(colors);
});

it("paints each part of the waveform in its speaker's colour", () => {
  const timeline = secondEach(['awb', 'slt']);
  const svg = waveformSvg(timeline, { secondsPerPeak: 1, peaks: [1, 1, 1] }, (name) => `${name}`);
  const bars = [...svg.matchAll(/d="M([\d.]+) [^"]*" stroke="(\w+)"/g)];
  expect(bars.map(([, time, color]) => [Number(time), color])).toEqual([
    [0.5, 'awb'],
    [1.5, 'slt'],
    [2.5, 'currentColor'],
  ]);
});

it('layers the waveform where two speak at once', () => {
  const timeline = timelineOf(
    ['awb', 'slt'].map((speaker) => ({ start: 0, end: 1, speaker })),
    1,
  );
  const svg = waveformSvg(timeline, { secondsPerPeak: 1, peaks: [1] }, (name) => `${name}`);
  expect(svg).toMatch(/ -0.92V0" stroke="awb".* 0V0.92" stroke="slt"/);
});

it.each([
  [0, []],
  [2, ['0:00', '0:01']],
  [70, ['0:00', '0:15', '0:30', '0:45', '1:00']],
  [9000, ['0:00', '30:00', '1:00:00', '1:30:00', '2:00:00']],
])('marks %d s at round times', (duration, labels) => {
  expect(timeAxisSvg(duration).match(/[\d:]+(?=<\/text>)/g) ?? []).toEqual(labels);
});

it('cuts the pie by talk time', () => {
  const svg = pieSvg(secondEach(['awb', 'slt', 'awb', 'awb']));
  expect(svg).toContain('<title>awb, 75.0%</title>');
  expect(svg).toMatch(/d="M-100,0A[^"]*,0,-100L0,0Z"[^>]*><title>slt, 25.0%/);
});
