// Generates valid queries that are expensive: many aliases, nested lists, large pages and large filters.
import { getNamedType, isEnumType, isInputObjectType, isNonNullType } from 'graphql';
import { generateDocuments, uploadDocuments, uploadRuns } from '../http/support.ts';
import { OperationBuilder } from '../model/operation-builder.ts';
import type { Random } from '../model/random.ts';
import { EDGES } from '../model/requests.ts';
import { isLeaf, schema } from '../model/schema.ts';
import type { TestServer } from '../support/server.ts';

const DOCUMENT_COUNT = 1000;
const RUN_COUNT = 40;
const TAG_COUNT = 400;
const MAX_PATH_LENGTH = 7;
/** These fields lead to the largest responses, or to most other fields. */
const PREFERRED_FIELDS = ['groupings', 'groups', 'documents', 'sample', 'terms', 'nodes'];

/** Creates the corpus "heavy", with long token lists, large metadata, a multi-label scheme and many runs. */
export async function createHeavyCorpus(server: TestServer) {
  const documents = generateDocuments(DOCUMENT_COUNT, 100).map((document, index) => ({
    ...document,
    labels: {
      label: index % 10 === 9 ? null : index % 3,
      tags: [1, 3, 7, 11, 13].map((step) => (index * step) % TAG_COUNT),
    },
    metadata: { n: index, embedding: Array.from({ length: 256 }, (_, dimension) => Math.sin(index + dimension)) },
  }));
  await uploadDocuments(server, 'heavy', [{ corpus: { analyzer: { maxNgram: 2 } } }, ...documents]);
  await uploadRuns(server, 'heavy', RUN_COUNT, documents, (index, run) => (index % (4 + run)) - 1);
}

/** Returns a generator for each argument that is required or affects the cost, by name. */
function createArgumentGenerators({ drawInteger, drawList, pick }: Random, maxSize: number) {
  const drawSize = () => Math.min(maxSize, pick([20, 300, 100_000, 100_000]));
  const drawTerm = () => `w${drawInteger(0, 3000)}`;
  const drawRun = () => `r${drawInteger(0, RUN_COUNT - 1)}`;
  const drawGrouping = () => pick(['label', 'tags', drawRun()]);
  const drawFilter = () =>
    pick([
      () => ({ metadata: [{ field: 'n', atLeast: drawInteger(0, 500) }] }),
      () => ({ keys: drawList(200, DOCUMENT_COUNT / 2, (index) => `d${2 * index}`) }),
      () => ({ containingAny: drawList(1, 300, drawTerm) }),
      () => ({ notContaining: drawList(1, 30, drawTerm) }),
    ])();
  return {
    first: drawSize,
    size: drawSize,
    length: drawSize,
    maxRows: drawSize,
    maxColumns: drawSize,
    topTerms: () => pick([10, 100]),
    bootstrap: () => ({ resamples: pick([20, 10_000]), seed: drawInteger(0, 1000) }),
    where: (fieldName: string) => (fieldName === 'shifts' ? drawFilter() : pick([undefined, drawFilter()])),
    by: drawGrouping,
    against: drawGrouping,
    over: drawRun,
    in: drawRun,
    threshold: () => pick([0.5, 0.9]),
    texts: () => drawList(1, 300, drawTerm),
    multiLabel: () => 'EXCLUDE',
    minShare: () => 0,
    minSupport: () => 0,
    text: drawTerm,
    key: () => `d${drawInteger(0, DOCUMENT_COUNT - 1)}`,
    group: () => '1',
    to: () => '2',
    name: (fieldName: string) =>
      ({ group: '1', run: drawRun(), labelScheme: pick(['label', 'tags']) })[fieldName] ?? drawGrouping(),
  };
}

/**
 * Returns a query with one random path below the corpus, of which one level is repeated under many aliases.
 * `maxSize` caps page sizes and the number of aliases, but does not affect the path.
 */
export function generateHeavyQuery(random: Random, maxSize: number) {
  const { drawBoolean, drawInteger, drawList, pick, sample } = random;
  const generators = createArgumentGenerators(random, maxSize);
  const builder = new OperationBuilder();

  function drawArguments(field) {
    const args: Record<string, unknown> = {};
    for (const { name, type: wrappedType } of field.args) {
      const type = getNamedType(wrappedType);
      const metric = isInputObjectType(type) && type.getFields().metric;
      if (generators[name]) args[name] = generators[name](field.name);
      else if (isEnumType(type) && (isNonNullType(wrappedType) || drawBoolean(0.5)))
        args[name] = pick(type.getValues()).name;
      else if (metric && drawBoolean(0.5))
        args[name] = { metric: pick((getNamedType(metric.type) as any).getValues()).name };
    }
    return args.rankBy ? { ...args, against: undefined, orderBy: undefined } : args;
  }

  const path = [];
  let type: any = schema.getType('Corpus');
  for (let length = drawInteger(2, MAX_PATH_LENGTH); path.length < length; type = path.at(-1).nextType) {
    const edges = EDGES.get(type)!.filter(
      ({ field }) => !['pageInfo', 'analyzer', 'source', 'edges'].includes(field.name),
    );
    if (edges.length === 0) break;
    const preferredEdges = edges.filter(({ field }) => PREFERRED_FIELDS.includes(field.name));
    path.push(pick(preferredEdges.length > 0 && drawBoolean(0.5) ? preferredEdges : edges));
  }
  const leaves = sample(Object.values(type.getFields()).filter(isLeaf), 1, 8);
  const aliasedDepth = drawInteger(0, path.length - 1);
  const aliasCount = Math.min(maxSize, pick([1, 10, 100]));

  function select(depth: number): string {
    if (depth === path.length)
      return ['__typename', ...leaves.map((field) => builder.buildCall(field, drawArguments(field)))].join(' ');
    const { field, nextType } = path[depth];
    const count = depth === aliasedDepth ? aliasCount : 1;
    return drawList(
      count,
      count,
      () => `${builder.buildCall(field, drawArguments(field))} { ... on ${nextType.name} { ${select(depth + 1)} } }`,
    ).join(' ');
  }
  return {
    ...builder.buildRequest('query', `corpus(name: "heavy") { ${select(0)} }`),
    description: `${path.map(({ field }, depth) => (depth === aliasedDepth ? `${aliasCount}×` : '') + field.name).join('.')} { ${leaves.map(({ name }) => name).join(' ')} }`,
  };
}
