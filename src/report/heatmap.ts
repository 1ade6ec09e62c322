import { cell, scale, text } from '@observablehq/plot';
import { createBandScale, estimateLabelWidth, PAGE_WIDTH, renderChart } from './chart.ts';
import { truncateMiddle } from './format.ts';
import { html, type Html } from './html.ts';

interface Heatmap {
  rows: string[];
  columns: string[];
  /** The name of the colour scale, and the labels of its two ends. */
  legend: { label: string; low: string; high: string };
  /** `intensity` is in [0, 1]. `text` is drawn only if that of every cell fits. */
  getCell: (row: number, column: number) => { intensity: number; text: string; tooltip: string };
}

const COLOR_SCALE = { type: 'linear', scheme: 'blues', domain: [0, 1], clamp: true } as const;
const MAX_LABEL_COLUMNS = 28;
const MAX_CELL_WIDTH = 64;
const MAX_CELL_HEIGHT = 30;
const CELL_FONT_SCALE = 0.85;

function renderLegend({ label, low, high }: Heatmap['legend']): Html {
  const color = scale({ color: COLOR_SCALE });
  const stops = [0, 0.25, 0.5, 0.75, 1].map((intensity) => color.apply(intensity)).join(',');
  return html`<p class="legend">
    ${label}: ${low} <span class="ramp" style="background: linear-gradient(90deg,${stops})"></span> ${high}
  </p>`;
}

export function renderHeatmap(heatmap: Heatmap): Html {
  const [rows, columns] = [heatmap.rows, heatmap.columns].map((names) =>
    names.map((name) => truncateMiddle(name, MAX_LABEL_COLUMNS)),
  );
  const cells = rows.flatMap((_, y) => columns.map((_, x) => ({ x, y, ...heatmap.getCell(y, x) })));
  const rotatedLabelExtent = estimateLabelWidth(columns) * Math.SQRT1_2;
  const marginLeft = estimateLabelWidth(rows) + 12;
  const cellWidth = Math.min(MAX_CELL_WIDTH, (PAGE_WIDTH - marginLeft - rotatedLabelExtent) / columns.length);
  const isRotated = estimateLabelWidth(columns) > cellWidth;
  const marginTop = 24 + (isRotated ? rotatedLabelExtent : 0);
  const isTextShown = estimateLabelWidth(cells.map((item) => item.text)) * CELL_FONT_SCALE <= cellWidth;

  const chart = renderChart({
    width: marginLeft + cellWidth * columns.length + rotatedLabelExtent,
    height: marginTop + Math.min(MAX_CELL_HEIGHT, cellWidth) * rows.length,
    marginLeft,
    marginTop,
    marginRight: rotatedLabelExtent,
    marginBottom: 0,
    label: null,
    padding: 0.04,
    round: false,
    x: { ...createBandScale(columns), axis: 'top', tickRotate: isRotated ? -45 : 0 },
    y: createBandScale(rows),
    color: COLOR_SCALE,
    marks: [
      cell(cells, { x: 'x', y: 'y', fill: 'intensity', title: 'tooltip' }),
      text(isTextShown ? cells : [], {
        x: 'x',
        y: 'y',
        text: 'text',
        fill: ({ intensity }) => (intensity > 0.6 ? 'white' : 'black'),
        fontSize: `${CELL_FONT_SCALE}em`,
        pointerEvents: 'none',
      }),
    ],
  });
  return html`<figure>${chart}${renderLegend(heatmap.legend)}</figure>`;
}
