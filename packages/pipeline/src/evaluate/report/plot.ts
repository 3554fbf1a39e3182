import { scaleLinear } from 'd3-scale';
import { line } from 'd3-shape';
import { escapeHtml } from '../../text/escape.js';

const WIDTH = 520;
const HEIGHT = 330;
const MARGIN = { top: 10, right: 16, bottom: 44, left: 56 };

export interface Axis {
  readonly title: string;
  readonly from: number;
  readonly to: number;
  readonly ticks: readonly number[];
  /** The text of a tick. */
  readonly label?: (value: number) => string;
  /** Makes the axis other than linear. */
  readonly warp?: (value: number) => number;
}

export type Point = readonly [x: number, y: number];

/** Round values from `from` to `to`, about six of them, and at least `minStep` apart. */
export function roundTicks(from: number, to: number, minStep = 0): number[] {
  const count = Math.max(1, Math.min(6, (to - from) / minStep));
  return scaleLinear([from, to], [0, 1]).ticks(count);
}

/** To pixels, with whatever lies beyond the axis put on its end. */
function scaleOf(
  { from, to, warp = Number }: Axis,
  start: number,
  end: number,
): (value: number) => number {
  const pixelAt = scaleLinear([warp(from), warp(to)], [start, end]);
  return (value) => Math.round(10 * pixelAt(warp(Math.min(to, Math.max(from, value))))) / 10;
}

/** An SVG chart on two axes. Its drawing methods take values and give elements for `svg`. */
export class Plot {
  private readonly x: (value: number) => number;
  private readonly y: (value: number) => number;

  constructor(
    private readonly across: Axis,
    private readonly up: Axis,
  ) {
    this.x = scaleOf(across, MARGIN.left, WIDTH - MARGIN.right);
    this.y = scaleOf(up, HEIGHT - MARGIN.bottom, MARGIN.top);
  }

  line(points: readonly Point[], color: string): string {
    const path = line<Point>(
      ([x]) => this.x(x),
      ([, y]) => this.y(y),
    )(points);
    return `<path d="${path ?? ''}" fill="none" stroke="${color}" stroke-width="2" stroke-linejoin="round"/>`;
  }

  dot([x, y]: Point, color: string, tooltip: string): string {
    return `<circle cx="${this.x(x)}" cy="${this.y(y)}" r="3.5" fill="${color}"><title>${escapeHtml(tooltip)}</title></circle>`;
  }

  bar([left, bottom]: Point, [right, top]: Point, color: string, tooltip = ''): string {
    const box = `M${this.x(left)} ${this.y(bottom)}V${this.y(top)}H${this.x(right)}V${this.y(bottom)}Z`;
    return `<path d="${box}" fill="${color}" fill-opacity="0.7">${tooltip && `<title>${escapeHtml(tooltip)}</title>`}</path>`;
  }

  svg(marks: readonly string[]): string {
    const { across, up } = this;
    const [left, right, bottom, top] = [
      this.x(across.from),
      this.x(across.to),
      this.y(up.from),
      this.y(up.to),
    ];
    const grid = [
      ...across.ticks.map((tick) => `M${this.x(tick)} ${top}V${bottom}`),
      ...up.ticks.map((tick) => `M${left} ${this.y(tick)}H${right}`),
    ];
    const label = ({ label = String }: Axis, tick: number): string => label(tick);
    const lettering = [
      ...across.ticks.map(
        (tick) => `<text x="${this.x(tick)}" y="${bottom + 16}">${label(across, tick)}</text>`,
      ),
      ...up.ticks.map(
        (tick) =>
          `<text x="${left - 6}" y="${this.y(tick) + 4}" text-anchor="end">${label(up, tick)}</text>`,
      ),
      `<text x="${(left + right) / 2}" y="${HEIGHT - 6}">${across.title}</text>`,
      `<text transform="translate(12 ${(top + bottom) / 2}) rotate(-90)">${up.title}</text>`,
    ];
    return [
      `<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${up.title} against ${across.title}">`,
      `<path d="${grid.join('')}" stroke="var(--line)"/>`,
      `<path d="M${left} ${top}V${bottom}H${right}" fill="none" stroke="var(--muted)"/>`,
      `<g font-size="12" text-anchor="middle" fill="var(--muted)">${lettering.join('')}</g>`,
      ...marks,
      '</svg>',
    ].join('');
  }
}
