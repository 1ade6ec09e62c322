import { plot, type PlotOptions } from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import stringWidth from 'string-width';
import { Html, replaceControlCharacters } from './html.ts';

export const PAGE_WIDTH = 1040;
export const CARD_WIDTH = 245;
export const ACCENT_COLOR = '#2f6fb3';

const FONT_SIZE = 12;
/** An upper estimate, in pixels, of one Latin character or half a Chinese one. Text cannot be measured without a browser. */
const COLUMN_WIDTH = 0.63 * FONT_SIZE;
const WIDE_LETTERS = /[\p{Lu}mw%]/gu;

const { document } = parseHTML('<!doctype html><html></html>');

/** Renders a chart as static SVG. */
export function renderChart(options: PlotOptions): Html {
  const svg = plot({ document, style: { fontSize: `${FONT_SIZE}px` }, ...options });
  // Plot repeats the same style sheet in every chart; the page has it once.
  svg.querySelector('style')?.remove();
  return new Html(replaceControlCharacters(svg.outerHTML));
}

/** Estimates the width in pixels of the longest of `labels`. */
export function estimateLabelWidth(labels: string[]): number {
  const widths = labels.map((label) => stringWidth(label) + (label.match(WIDE_LETTERS)?.length ?? 0) / 4);
  return Math.ceil(COLUMN_WIDTH * Math.max(0, ...widths));
}

/** Creates a band scale whose domain is the indexes of `labels`, so that equal labels remain separate bands. */
export function createBandScale(labels: string[]): {
  domain: number[];
  tickFormat: (index: number) => string;
  tickSize: 0;
} {
  return { domain: [...labels.keys()], tickFormat: (index) => labels[index], tickSize: 0 };
}
