const FENCE = /^(?<indent> *)```(?<language>\w*)\n(?<text>[^]*?)^\k<indent>```$/gm;
const ELLIPSIS = '…';

/** Returns each block of `language`, with its line number and the block of `resultLanguage` that directly follows it. */
function extractBlocks(markdown: string, language: string, resultLanguage: string) {
  const blocks = [...markdown.matchAll(FENCE)];
  return blocks.flatMap((block, index) => {
    if (block.groups!.language !== language) return [];
    const next = blocks[index + 1];
    const hasResult =
      next?.groups!.language === resultLanguage && !markdown.slice(block.index + block[0].length, next.index).trim();
    return {
      line: markdown.slice(0, block.index).split('\n').length,
      text: block.groups!.text,
      result: hasResult ? next.groups!.text : undefined,
    };
  });
}

export function extractQueries(markdown: string) {
  return extractBlocks(markdown, 'graphql', 'json').map(({ line, text, result }) => ({
    line,
    query: text,
    response: result,
  }));
}

/** Returns the `corpuscope` commands of each shell block that has any, apart from `serve`. */
export function extractCommandBlocks(markdown: string) {
  return extractBlocks(markdown, 'sh', 'text').flatMap(({ text, result }) => {
    const commands = text.replaceAll('\\\n', '').match(/(?<=^ *)corpuscope (?!serve).*/gm);
    return commands ? { commands, output: result } : [];
  });
}

/** Whether the lines of `example` are among those of `output`, in order. "…" matches any text, and spaces any spaces. */
export function matchesOutput(output: string, example: string) {
  const splitLines = (text) =>
    text
      .trim()
      .split('\n')
      .map((line) => line.trim().replaceAll(/\s+/g, ' '));
  const lines = splitLines(output).values();
  return splitLines(example)
    .filter((line) => line !== ELLIPSIS)
    .map(
      (line) =>
        new RegExp(
          `^${line
            .split(ELLIPSIS)
            .map((part) => RegExp.escape(part))
            .join('.*')}$`,
        ),
    )
    .every((pattern) => lines.some((line) => pattern.test(line)));
}

/** Whether a number rounds to this JSON literal. A tie may round in either direction. */
function isRoundedTo(actual: number, literal: string) {
  const [, decimals = '', exponent = '0'] = /^-?\d+(?:\.(\d+))?(?:e(.+))?$/i.exec(literal)!;
  return Math.abs(actual - Number(literal)) <= 0.500001 * 10 ** (Number(exponent) - decimals.length);
}

class NumberLiteral {
  source: string;
  constructor(source: string) {
    this.source = source;
  }
}

function abridge(actual, example) {
  if (example instanceof NumberLiteral) {
    return typeof actual === 'number' && isRoundedTo(actual, example.source) ? Number(example.source) : actual;
  }
  if (Array.isArray(actual)) {
    const isTruncated = Array.isArray(example) && example.at(-1) === ELLIPSIS && actual.length >= example.length;
    const items = (isTruncated ? actual.slice(0, example.length - 1) : actual).map((item, index) =>
      abridge(item, example?.[index]),
    );
    return isTruncated ? [...items, ELLIPSIS] : items;
  }
  if (actual === null || typeof actual !== 'object') return actual;
  return Object.fromEntries(Object.entries(actual).map(([key, value]) => [key, abridge(value, example?.[key])]));
}

/**
 * Transforms `data` for an equality check against the JSON text `response`: wraps it in `{ data }` if the text does,
 * rounds numbers to the same precision, and truncates each list that the text ends with "…".
 */
export function formatLikeExample(data: object, response: string) {
  const example = JSON.parse(response, (_key, value, context?) =>
    typeof value === 'number' ? new NumberLiteral(context.source) : value,
  );
  return abridge('data' in example ? { data } : data, example);
}
