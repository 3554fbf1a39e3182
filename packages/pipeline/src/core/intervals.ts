/** Seconds on the audio's clock. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

const ALL_TIME: Span = { start: -Infinity, end: Infinity };

/**
 * A set of moments, kept as spans that are in order, never empty, and neither touch nor overlap.
 *
 * @example
 * const speech = Intervals.of(timeline.turns);
 * const silence = speech.gaps({ start: 0, end: timeline.duration }).duration;
 */
export class Intervals {
  private constructor(readonly spans: readonly Span[]) {}

  /** The moments that any of the spans covers, and the gaps between them of up to `maxGap` seconds. */
  static of(spans: Iterable<Span>, maxGap: number = 0): Intervals {
    const joined: { start: number; end: number }[] = [];
    for (const { start, end } of [...spans].sort((a, b) => a.start - b.start)) {
      if (end <= start) continue;
      const last = joined.at(-1);
      if (last && start <= last.end + maxGap) last.end = Math.max(last.end, end);
      else joined.push({ start, end });
    }
    return new Intervals(joined);
  }

  /** The moments that two or more of the sets share. */
  static overlap(sets: Iterable<Intervals>): Intervals {
    const spans = [...sets].flatMap((set) => set.spans).sort((a, b) => a.start - b.start);
    let reached = -Infinity;
    return Intervals.of(
      spans.map(({ start, end }) => {
        const shared = { start, end: Math.min(end, reached) };
        reached = Math.max(reached, end);
        return shared;
      }),
    );
  }

  /** In seconds. */
  get duration(): number {
    return this.spans.reduce((sum, { start, end }) => sum + end - start, 0);
  }

  union(other: Intervals): Intervals {
    return Intervals.of([...this.spans, ...other.spans]);
  }

  intersection(other: Intervals): Intervals {
    return new Intervals(this.spans.flatMap((span) => other.crop(span).spans));
  }

  difference(other: Intervals): Intervals {
    return new Intervals(this.spans.flatMap((span) => other.gaps(span).spans));
  }

  /** The part inside a span, found by binary search. */
  crop({ start, end }: Span): Intervals {
    if (end <= start) return new Intervals([]);
    const from = this.firstIndex((span) => span.end > start);
    const to = this.firstIndex((span) => span.start >= end);
    return new Intervals(
      this.spans
        .slice(from, to)
        .map((span) => ({ start: Math.max(span.start, start), end: Math.min(span.end, end) })),
    );
  }

  /** The moments of a span that are not in this set. */
  gaps(within: Span = ALL_TIME): Intervals {
    const { spans } = this.crop(within);
    const starts = [within.start, ...spans.map(({ end }) => end)];
    return Intervals.of(starts.map((start, i) => ({ start, end: spans[i]?.start ?? within.end })));
  }

  /** Seconds from a moment to the nearest one in this set. */
  distanceTo(time: number): number {
    const next = this.firstIndex(({ end }) => end >= time);
    const ahead = (this.spans[next]?.start ?? Infinity) - time;
    const behind = time - (this.spans[next - 1]?.end ?? -Infinity);
    return Math.max(0, Math.min(ahead, behind));
  }

  private firstIndex(isReached: (span: Span) => boolean): number {
    let [low, high] = [0, this.spans.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (isReached(this.spans[middle])) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
