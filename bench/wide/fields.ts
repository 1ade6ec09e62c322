// A case for each field, made from the schema so that a new field is timed automatically.
import { getNamedType, isLeafType, isObjectType, isRequiredArgument } from 'graphql';
import { type Field, getFields } from '../support/schema.ts';
import { toLiteral } from '../support/server.ts';
import { FRESH_LABELS, FRESH_RUN, createReadCase } from './read-case.ts';
import { type Case, buildCorpusQuery, NAME, PERCENT, type Fixture } from './fixture.ts';

/**
 * The query path to each type whose fields are timed one by one; `…` is where the field goes.
 * The fields of any other type are timed together, with the field that returns it.
 */
const PATHS: Record<string, (term: string) => string> = {
  Query: () => '{ … }',
  Corpus: () => buildCorpusQuery('…'),
  Document: () => buildCorpusQuery('documents { nodes { … } }'),
  LabelScheme: () => buildCorpusQuery(`labelScheme(name: ${FRESH_LABELS}) { … }`),
  ClusteringRun: () => buildCorpusQuery(`run(name: ${FRESH_RUN}) { … }`),
  Group: () => buildCorpusQuery(`run(name: ${FRESH_RUN}) { group(name: "0") { … } }`),
  Divergence: () => PATHS.Group('').replace('…', 'divergence(to: "1", smoothing: 0.5) { … }'),
  Term: (term) => buildCorpusQuery(`term(text: ${term}, by: ${FRESH_RUN}) { … }`),
  Association: (term) => PATHS.Term(term).replace('…', 'association(group: "0") { … }'),
  Comparison: () => PATHS.ClusteringRun('').replace('…', 'compare(multiLabel: EXCLUDE) { … }'),
  ContingencyCell: () => PATHS.Comparison('').replace('…', 'cells(first: 20) { nodes { … } }'),
};

export function createFieldCases(fixture: Fixture): Case[] {
  const values = getArgumentValues(fixture);

  function buildSelection(field: Field): string {
    const argumentTexts = field.args.flatMap(({ name }) => {
      const value = values[`${field.name}.${name}`] ?? values[name];
      return value ? `${name}: ${value}` : [];
    });
    const call = argumentTexts.length > 0 ? `${field.name}(${argumentTexts.join(', ')})` : field.name;
    const type = getNamedType(field.type);
    if (isLeafType(type)) return call;
    if (!isObjectType(type)) return `${call} { id }`;
    const fields = getFields(type.name);
    return `${call} { ${(type.name in PATHS ? [findSimplestField(fields)] : fields).map(buildSelection).join(' ')} }`;
  }

  return Object.entries(PATHS).flatMap(([type, buildPath]) =>
    getFields(type).map((field) => {
      const query = buildPath(toLiteral(fixture.term)).replace('…', () => buildSelection(field));
      return createReadCase(fixture, `${type}.${field.name}`, query);
    }),
  );
}

/** By `field.argument`, or by `argument` for every field that has it. */
function getArgumentValues({ corpus, id, term, commonTerm, run }: Fixture): Record<string, string> {
  return {
    'corpus.name': toLiteral(NAME),
    'node.id': toLiteral(id),
    'analyze.text': toLiteral('The quick brown fox jumps over the lazy dog. '.repeat(100)),
    'document.key': toLiteral(corpus.keys.at(-1)),
    'grouping.name': toLiteral(run),
    'run.name': toLiteral(run),
    'group.name': '"0"',
    'term.text': toLiteral(term),
    'term.by': FRESH_RUN,
    'terms.by': FRESH_RUN,
    'termMatrix.by': FRESH_RUN,
    'termMatrix.texts': toLiteral([term, commonTerm, `${term} ${commonTerm}`]),
    'highlights.texts': toLiteral([term, commonTerm, `${term} ${commonTerm}`]),
    'leaderboard.against': FRESH_LABELS,
    'settings.against': FRESH_LABELS,
    'snippet.around': toLiteral(term),
    'association.group': '"0"',
    'divergence.to': '"1"',
    'advantage.over': toLiteral(run),
    'predictions.subset': 'MISMATCHED',
    'counterpart.in': toLiteral(run),
    'shifts.where': `{ inGroups: [{ grouping: "${PERCENT}", groups: ["50"] }] }`,
    multiLabel: 'EXCLUDE',
  };
}

function findSimplestField(fields: Field[]): Field {
  return fields.find(({ type, args }) => isLeafType(getNamedType(type)) && !args.some(isRequiredArgument))!;
}
