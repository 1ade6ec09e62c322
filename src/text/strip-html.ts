import { createRequire } from 'node:module';
import type * as htmlparser2 from 'htmlparser2';
import { forEachRangeInSteps, type Steps } from '../common/steps.ts';
import { OffsetMap } from './offset-map.ts';

const require = createRequire(import.meta.url);
let library: typeof htmlparser2 | undefined;

/** Elements whose content is not text for the reader. The tokenizer reads each as raw text up to its end tag. */
const HIDDEN_ELEMENTS = /^(?:script|style|iframe|noembed|noframes)$/i;
const CODE_UNITS_PER_STEP = 2 ** 15;

/** A text without the parts that the analyzer strips. Without `offsets`, its offsets are those of the original. */
export interface StrippedText {
  readonly text: string;
  readonly offsets?: OffsetMap;
}

function ignoreToken(): void {}

/** Replaces markup with a space, and decodes entities. It builds no tree, so nesting costs nothing. */
export function* stripHtmlInSteps(html: string): Steps<StrippedText> {
  if (!/[<&]/.test(html)) return { text: html };
  library ??= require('htmlparser2') as typeof htmlparser2;
  const offsets = new OffsetMap();
  let text = '';
  let sourceEnd = 0;
  let isHidden = false;

  function appendText(value: string, start: number, end: number): void {
    if (isHidden) return;
    if (start > sourceEnd && text !== '') {
      text += ' ';
      offsets.addSegment(sourceEnd, start, 1);
    }
    text += value;
    offsets.addSegment(start, end, value.length);
    sourceEnd = end;
  }

  const tokenizer = new library.Tokenizer(
    {},
    {
      ontext: (start, end) => appendText(html.slice(start, end), start, end),
      ontextentity: (codePoint, end) =>
        appendText(String.fromCodePoint(codePoint), html.lastIndexOf('&', end - 1), end),
      onopentagname: (start, end) => (isHidden = HIDDEN_ELEMENTS.test(html.slice(start, end))),
      onclosetag: () => (isHidden = false),
      onattribdata: ignoreToken,
      onattribend: ignoreToken,
      onattribentity: ignoreToken,
      onattribname: ignoreToken,
      oncdata: ignoreToken,
      oncomment: ignoreToken,
      ondeclaration: ignoreToken,
      onend: ignoreToken,
      onopentagend: ignoreToken,
      onprocessinginstruction: ignoreToken,
      onselfclosingtag: ignoreToken,
    },
  );
  yield* forEachRangeInSteps(html.length, CODE_UNITS_PER_STEP, (start, end) => tokenizer.write(html.slice(start, end)));
  tokenizer.end();
  return { text, offsets };
}
