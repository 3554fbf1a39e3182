import { Waveform, pieSvg, speakerColors, waveformSvg } from '@whospoke/pipeline/charts';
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
  const colors = speakers.map(speakerColors(secondEach(speakers)));
  expect(new Set(colors).size).toBe(speakers.length);
  expect(speakers.map(speakerColors(secondEach([...speakers, 'speaker-9'])))).toEqual(colors);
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

it('cuts the pie by talk time', () => {
  const svg = pieSvg(secondEach(['awb', 'slt', 'awb', 'awb']));
  expect(svg).toContain('<title>awb, 75.0%</title>');
  expect(svg).toMatch(/d="M0 0L-100.00,0.00A[^"]*"[^>]*><title>slt, 25.0%/);
});
