import { CONTROL_CHARACTERS } from '../common/text-format.ts';

/** Markup that is already escaped. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

export type Content = Html | string | number | false | null | undefined | Content[];

/** Replaces each control character, which is invalid in HTML or would reorder the text around it, by a space. */
export function replaceControlCharacters(text: string): string {
  return text.replace(CONTROL_CHARACTERS, ' ');
}

function toMarkup(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(toMarkup).join('');
  if (content === false || content == null) return '';
  return replaceControlCharacters(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template tag that escapes every value except instances of `Html`. */
export function html(literals: TemplateStringsArray, ...values: Content[]): Html {
  const unindented = literals.map((literal) => literal.replace(/\n +/g, '\n'));
  return new Html(String.raw({ raw: unindented }, ...values.map(toMarkup)));
}

export function renderSection(title: Content, ...body: Content[]): Html {
  return html`<section>
    <h2>${title}</h2>
    ${body}
  </section>`;
}

export function renderParagraph(...content: Content[]): Html {
  return html`<p>${content}</p>`;
}

/** Renders a note about data that the page omits. */
export function renderOmissionNote(...content: Content[]): Html {
  return html`<p class="omission">${content}</p>`;
}

interface TableColumn<Row> {
  heading: Content;
  /** `text` is left-aligned and wraps. Default: `number`. */
  type?: 'number' | 'text' | 'chart';
  renderCell: (row: Row) => Content;
}

/** Renders `rows` as a table with the CSS class `name`. Columns that are `false` are skipped. */
export function renderTable<Row>(
  name: string,
  rows: readonly Row[],
  optionalColumns: (TableColumn<Row> | false)[],
  isHighlighted: (row: Row) => boolean = () => false,
): Html {
  const columns = optionalColumns.filter((column) => column !== false);
  const headings = columns.map(({ heading, type = 'number' }) => html`<th class="${type}">${heading}</th>`);
  const renderRow = (row: Row): Html => {
    const cells = columns.map(({ type = 'number', renderCell }) => html`<td class="${type}">${renderCell(row)}</td>`);
    return html`<tr ${isHighlighted(row) && html`class="selected"`}>
      ${cells}
    </tr>`;
  };
  return html`<figure class="table">
    <table class="${name}">
      <thead>
        <tr>
          ${headings}
        </tr>
      </thead>
      <tbody>
        ${rows.map(renderRow)}
      </tbody>
    </table>
  </figure>`;
}
