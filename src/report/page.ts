import { ACCENT, PAGE_WIDTH } from './draw.ts';
import { named } from './format.ts';
import { html, Html, paragraph, type Content } from './html.ts';
import type { Overview } from './model.ts';
import { formatCount } from '../common/text-format.ts';

/** The page runs no script and loads nothing, whatever a name in it might hold. */
const CONTENT_SECURITY_POLICY = "default-src 'none'; style-src 'unsafe-inline'";

const STYLE = new Html(`<style>
  body { max-width: ${PAGE_WIDTH}px; margin: 32px auto; padding: 0 20px; background: white; color: #1c2430;
    font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; print-color-adjust: exact }
  h1 { margin: 0; font-size: 28px }
  h2 { margin: 36px 0 0; padding-top: 14px; border-top: 1px solid #d8dde4; font-size: 20px }
  h3 { margin: 14px 0 0; font-size: 16px }
  p { margin: 4px 0 10px; color: #525c6b }
  ul { margin: 0; padding-left: 18px }
  bdi { color: #1c2430; font-weight: 600 }
  small { display: block; margin: -3px 0 2px; color: #525c6b }
  figure { margin: 0; overflow-x: auto; break-inside: avoid }
  figure svg { max-width: none !important; overflow: visible }
  table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
  th, td { padding: 0 8px; text-align: right; white-space: nowrap }
  thead th { color: #525c6b; font-weight: 400 }
  tbody tr:nth-child(odd) { background: #f4f7fa }
  tbody th, .name { width: 100%; min-width: 120px; text-align: left; white-space: normal }
  .strip { padding: 0 }
  .left-out { margin-top: 10px; padding-left: 10px; border-left: 3px solid ${ACCENT} }
  .legend { display: flex; flex-wrap: wrap; gap: 0 12px; align-items: center; margin: 8px 0 0; font-size: 13px }
  .ramp { width: 140px; height: 10px }
  .swatch { display: inline-block; width: 10px; height: 10px; border-radius: 50% }
  .halves, .cards { display: grid; gap: 18px 20px }
  .halves { grid-template-columns: repeat(auto-fit, minmax(300px, 1fr)) }
  .cards { grid-template-columns: repeat(auto-fill, 245px) }
  @media print { figure svg { max-width: 100% !important } }
</style>`);

export function page(overview: Overview, sections: Content): string {
  const { name, description, documentCount, termCount, labelSchemes, runs } = overview;
  const sizes = [
    formatCount(documentCount, 'document'),
    formatCount(termCount, 'term'),
    formatCount(labelSchemes.length, 'label scheme'),
    formatCount(runs.totalCount, 'run'),
  ];
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${CONTENT_SECURITY_POLICY}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${name} · Corpuscope report</title>
        ${STYLE}
      </head>
      <body>
        <h1>${named(name)}</h1>
        ${paragraph(sizes.join(' · '), ` · reported by Corpuscope on ${Temporal.Now.plainDateISO().toString()}`)}
        ${description && paragraph(description)} ${sections}
      </body>
    </html>`.markup;
}
