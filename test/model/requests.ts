// Generates requests by walking the schema, so that a new field is covered without a change to this file.
import { getNamedType, isAbstractType, type GraphQLObjectType } from 'graphql';
import type { InputGenerator } from './inputs.ts';
import { OperationBuilder } from './operation-builder.ts';
import { FIELDS, isLeaf, listCallCoordinates, objectTypes, schema } from './schema.ts';

/** The fields that the matchers of `Group.sample` and `Comparison.matrix` read, by type. */
const REQUIRED_SELECTIONS = { Document: 'key', ContingencyMatrix: 'rows { name } columns { name }' };
const MAX_DETOURS = 2;

interface Target {
  type: GraphQLObjectType;
  field: any;
}

const listFields = (type: GraphQLObjectType) => Object.values(type.getFields());
const listConcreteTypes = (type): readonly GraphQLObjectType[] =>
  isAbstractType(type) ? schema.getPossibleTypes(type) : [type];

/** The type graph. An edge is a field with one of the object types that it can return. */
export const EDGES = new Map(
  objectTypes.map((type) => [
    type,
    listFields(type)
      .filter((field) => !isLeaf(field))
      .flatMap((field) => listConcreteTypes(getNamedType(field.type)).map((nextType) => ({ field, nextType }))),
  ]),
);

/** Returns the distance to `target` from each type that can reach it, by breadth-first search. */
function computeDistances(target: GraphQLObjectType) {
  const distances = new Map([[target, 0]]);
  for (const [reachedType, distance] of distances)
    for (const [type, edges] of EDGES)
      if (edges.some(({ nextType }) => nextType === reachedType)) distances.getOrInsert(type, distance + 1);
  return distances;
}

const DISTANCES = new Map(objectTypes.map((type) => [type, computeDistances(type)]));

/** Calls `drawArgs` `drawCount` times, and returns the first result with the most coordinates outside `covered`. */
export function drawUncoveredArgs(
  typeName: string,
  field,
  drawArgs: () => object,
  covered: Set<string>,
  drawCount: number,
) {
  const countUncovered = (args) =>
    listCallCoordinates(typeName, field, args).filter((coordinate) => !covered.has(coordinate)).length;
  return Array.from({ length: drawCount }, drawArgs).reduce((best, args) =>
    countUncovered(args) > countUncovered(best) ? args : best,
  );
}

class RequestBuilder extends OperationBuilder {
  #inputs: InputGenerator;
  #covered: Set<string>;

  constructor(inputs: InputGenerator, covered: Set<string>) {
    super();
    this.#inputs = inputs;
    this.#covered = covered;
  }

  #buildRandomCall(type: GraphQLObjectType, field) {
    const drawArgs = () => this.#inputs.drawArguments(field);
    return this.buildCall(
      field,
      drawUncoveredArgs(type.name, field, drawArgs, this.#covered, field.args.length > 0 ? 5 : 1),
    );
  }

  #selectLeaves(type: GraphQLObjectType, probability: number) {
    const fields = listFields(type).filter((field) => isLeaf(field) && this.#inputs.random.drawBoolean(probability));
    return [
      '__typename',
      REQUIRED_SELECTIONS[type.name] ?? '',
      ...fields.map((field) => this.#buildRandomCall(type, field)),
    ].join(' ');
  }

  /** Selects most leaf fields of `type` and, if it is a connection, of its nodes and page info. */
  selectValues(type: GraphQLObjectType) {
    const names = [this.#inputs.random.pick(['nodes', 'edges']), 'node', 'pageInfo'];
    const nested = EDGES.get(type)!
      .filter(({ field }) => names.includes(field.name))
      .map(({ field, nextType }) => `${field.name} { ${this.selectValues(nextType)} }`);
    return [this.#selectLeaves(type, 0.8), ...nested].join(' ');
  }

  #selectEdge(type: GraphQLObjectType, { field, nextType }, selection: string) {
    return `${this.#buildRandomCall(type, field)} { ... on ${nextType.name} { ${selection} } }`;
  }

  /** Selects a random path from `type` to `target`. At most `MAX_DETOURS` of its edges fail to reduce the distance. */
  selectPath(type: GraphQLObjectType, target: Target, detourCount = 0): string {
    const { random } = this.#inputs;
    if (type === target.type) {
      const edges = EDGES.get(type)!.filter(({ field }) => field === target.field);
      if (edges.length === 0) return `${this.#buildRandomCall(type, target.field)} ${this.#selectLeaves(type, 0.5)}`;
      const selections = edges.map((edge) => this.#selectEdge(type, edge, this.selectValues(edge.nextType)));
      return [this.#selectLeaves(type, 0.1), ...selections].join(' ');
    }
    const distances = DISTANCES.get(target.type)!;
    const slack = detourCount < MAX_DETOURS && random.drawBoolean(0.3) ? 1 : 0;
    const edge = random.pick(
      EDGES.get(type)!.filter(({ nextType }) => distances.get(nextType)! < distances.get(type)! + slack),
    );
    const selection = this.selectPath(edge.nextType, target, detourCount + slack);
    return `${this.#selectLeaves(type, 0.1)} ${this.#selectEdge(type, edge, selection)}`;
  }
}

/** Picks a field that is reachable from `startType`, preferring those with uncovered coordinates. */
function pickTarget(startType: GraphQLObjectType, { random }: InputGenerator, covered: Set<string>) {
  const reachable = FIELDS.filter(({ type }) => DISTANCES.get(type)!.has(startType));
  const uncovered = reachable.filter(({ coordinates }) => coordinates.some((coordinate) => !covered.has(coordinate)));
  if (uncovered.length > 0 && random.drawBoolean(0.7)) return random.pick(uncovered);
  return random.pick(
    reachable.filter(({ field }) => field.args.length > 0 || (!isLeaf(field) && random.drawBoolean(0.3))),
  );
}

/** Returns a query with several paths from `Query.corpus`, one from `Query.node`, and sometimes `Query.corpora`. */
export function buildRandomQuery(inputs: InputGenerator, nodes: [id: string, type: string][], covered: Set<string>) {
  const { random } = inputs;
  const builder = new RequestBuilder(inputs, covered);
  const rootFields = schema.getQueryType()!.getFields();
  const selectRoot = (field, args, typeName: string) => {
    const type = schema.getType(typeName) as GraphQLObjectType;
    const selection =
      field === rootFields.corpora
        ? builder.selectValues(type)
        : builder.selectPath(type, pickTarget(type, inputs, covered));
    return `${builder.buildCall(field, args)} { ... on ${typeName} { ${selection} } }`;
  };
  const selections = random.drawList(3, 5, () => selectRoot(rootFields.corpus, { name: inputs.corpus.name }, 'Corpus'));
  if (random.drawBoolean(0.1))
    selections.push(selectRoot(rootFields.corpora, { first: random.drawInteger(0, 2) }, 'CorpusConnection'));
  const [id, type] = random.pick(random.pick([...Map.groupBy(nodes, ([, typeName]) => typeName).values()]));
  return builder.buildRequest('query', [...selections, selectRoot(rootFields.node, { id }, type)].join(' '));
}

/** Returns a mutation with a random selection on its result. */
export function buildMutationRequest(inputs: InputGenerator, name: string, args: object, covered: Set<string>) {
  const builder = new RequestBuilder(inputs, covered);
  const field = schema.getMutationType()!.getFields()[name];
  const selectFragment = (type) =>
    `... on ${type.name} { ${builder.selectValues(type)} ${builder.selectPath(type, pickTarget(type, inputs, covered))} }`;
  const selection = isLeaf(field)
    ? ''
    : `{ ${listConcreteTypes(getNamedType(field.type)).map(selectFragment).join(' ')} }`;
  return builder.buildRequest('mutation', `${builder.buildCall(field, args)} ${selection}`);
}
