const FENCE = /^(?<indent> *)```(?<language>\w*)\n(?<text>[^]*?)^\k<indent>```$/gm;
const ELLIPSIS = '…';

/** Returns each GraphQL block of a page, with its line number and the JSON block that directly follows it, if any. */
export function extractQueries(markdown: string) {
  const blocks = [...markdown.matchAll(FENCE)];
  return blocks.flatMap((block, index) => {
    if (block.groups!.language !== 'graphql') return [];
    const next = blocks[index + 1];
    const hasResponse =
      next?.groups!.language === 'json' && !markdown.slice(block.index + block[0].length, next.index).trim();
    return {
      line: markdown.slice(0, block.index).split('\n').length,
      query: block.groups!.text,
      response: hasResponse ? next.groups!.text : undefined,
    };
  });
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
