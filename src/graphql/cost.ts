// Rejects an operation that is too deep or too costly before it runs. The estimate assumes a length for lists whose
// size the query does not state; ResponseBudget enforces the actual size.
import {
  getNamedType,
  getNullableType,
  isListType,
  isObjectType,
  Kind,
  Lexer,
  Source,
  TokenKind,
  valueFromASTUntyped,
  type DocumentNode,
  type FieldNode,
  type GraphQLCompositeType,
  type GraphQLField,
  type GraphQLSchema,
  type OperationDefinitionNode,
  type SelectionSetNode,
} from 'graphql';
import { enforceLimit, createLimitError, type Limits } from '../common/limits.ts';
import { isRunMetric, RUN_METRICS } from '../metrics/groupings/run-metrics.ts';
import { SIZE_ARGUMENTS, type Arguments } from './arguments.ts';
import { FIELD_COSTS } from './field-costs.ts';

/** By type and field. An entry for an interface applies to the types that implement it. */
type FieldTable = Readonly<Record<string, Readonly<Record<string, number>> | undefined>>;

/** The assumed length of a list whose size the query does not state, unless ASSUMED_LENGTHS has an entry. */
const DEFAULT_ASSUMED_LENGTH = 10;
const ASSUMED_LENGTHS: FieldTable = { Document: { groups: 2 }, __Schema: { types: 100 } };
/** A long alias is repeated in each object of the response, so it costs one value for this many characters. */
const ALIAS_CHARACTERS_PER_VALUE = 100;
/** Validation time is quadratic in the number of fragments, so each counts as this many tokens. */
const FRAGMENT_TOKENS = 100;
/** A shorter query can neither exceed the default token limit nor overflow the parser's stack. */
const SHORT_QUERY_LENGTH = 1000;
/** Arguments and inline fragments nest too, so brackets may be this much deeper than fields. */
const EXTRA_BRACKET_DEPTH = 100;

interface Estimate {
  readonly cost: number;
  readonly depth: number;
}

interface Operation {
  readonly schema: GraphQLSchema;
  readonly document: DocumentNode;
  readonly operation: OperationDefinitionNode;
  readonly variables: Arguments;
}

/** Cached operations that passed `checkOperation` and whose estimate does not depend on variables. */
const acceptedOperations = new WeakSet<OperationDefinitionNode>();

/** Limits the token count and the bracket depth of `query`, which determine the parser's time and stack usage. */
export function checkQueryText(query: string, limits: Limits): void {
  if (query.length < Math.min(SHORT_QUERY_LENGTH, limits.queryTokens)) return;
  const lexer = new Lexer(new Source(query));
  let tokenCount = 0;
  let depth = 0;
  for (let kind = readTokenKind(lexer); kind !== TokenKind.EOF; kind = readTokenKind(lexer)) {
    if (kind === TokenKind.BRACE_L || kind === TokenKind.BRACKET_L) depth++;
    if (kind === TokenKind.BRACE_R || kind === TokenKind.BRACKET_R) depth--;
    if (depth > limits.depth + EXTRA_BRACKET_DEPTH) throw createLimitError(limits, 'depth', "The query's depth");
    tokenCount += depth === 0 && lexer.token.value === 'fragment' ? FRAGMENT_TOKENS : 1;
    if (tokenCount > limits.queryTokens)
      throw createLimitError(
        limits,
        'queryTokens',
        'The number of tokens in the query',
        'Send long lists as variables.',
      );
  }
}

/** Returns EOF on a syntax error, which the parser then reports. */
function readTokenKind(lexer: Lexer): TokenKind {
  try {
    return lexer.advance().kind;
  } catch {
    return TokenKind.EOF;
  }
}

/** Throws LIMIT_EXCEEDED if the valid `operation` exceeds MAX_FIRST, MAX_DEPTH or MAX_COST. */
export function checkOperation({ schema, document, operation, variables }: Operation, limits: Limits): void {
  if (acceptedOperations.has(operation)) return;
  let dependsOnVariables = false;
  const variableValues: Record<string, unknown> = {};
  for (const { variable, defaultValue } of operation.variableDefinitions ?? []) {
    const name = variable.name.value;
    variableValues[name] =
      variables[name] === undefined && defaultValue ? valueFromASTUntyped(defaultValue) : variables[name];
  }
  const fragments = new Map(
    document.definitions.flatMap((node) =>
      node.kind === Kind.FRAGMENT_DEFINITION ? [[node.name.value, node] as const] : [],
    ),
  );
  const fragmentEstimates = new Map<string, Estimate>();
  const getType = (name: string): GraphQLCompositeType => schema.getType(name) as GraphQLCompositeType;

  /** `pageSize` is the `first` of the enclosing connection field, which applies to its `nodes` and `edges`. */
  function estimateSelections(
    { selections }: SelectionSetNode,
    type: GraphQLCompositeType,
    pageSize?: number,
  ): Estimate {
    let cost = 0;
    let depth = 0;
    for (const selection of selections) {
      let estimate: Estimate;
      if (selection.kind === Kind.FIELD) estimate = estimateField(selection, type, pageSize);
      else if (selection.kind === Kind.INLINE_FRAGMENT) {
        const fragmentType = getType(selection.typeCondition?.name.value ?? type.name);
        estimate = estimateSelections(selection.selectionSet, fragmentType, pageSize);
      } else {
        const { selectionSet, typeCondition } = fragments.get(selection.name.value)!;
        estimate = fragmentEstimates.getOrInsertComputed(`${selection.name.value}/${pageSize}`, () =>
          estimateSelections(selectionSet, getType(typeCondition.name.value), pageSize),
        );
      }
      cost += estimate.cost;
      depth = Math.max(depth, estimate.depth);
    }
    return { cost, depth };
  }

  function estimateField(node: FieldNode, parentType: GraphQLCompositeType, pageSize?: number): Estimate {
    const field = schema.getField(parentType, node.name.value)!;
    const aliasCost = Math.floor((node.alias?.value.length ?? 0) / ALIAS_CHARACTERS_PER_VALUE);
    const ownCost = aliasCost + (findRunMetricCost(node) ?? findEntry(FIELD_COSTS, parentType, field) ?? 0);
    if (!node.selectionSet) return { cost: ownCost + 1, depth: 1 };

    const sizes = readSizes(node, field);
    const isList = isListType(getNullableType(field.type));
    const nestedPageSize = isList || sizes.length === 0 ? undefined : Math.max(...sizes);
    const nested = estimateSelections(
      node.selectionSet,
      getNamedType(field.type) as GraphQLCompositeType,
      nestedPageSize,
    );
    const itemCount = isList
      ? (sizes[0] ?? pageSize ?? findEntry(ASSUMED_LENGTHS, parentType, field) ?? DEFAULT_ASSUMED_LENGTH)
      : 1;
    const cellCount = sizes.length === 2 ? sizes[0] * sizes[1] : 0;
    // graphql-js limits the depth of introspection with a validation rule.
    const depth = field.name.startsWith('__') ? 1 : 1 + nested.depth;
    return { cost: ownCost + cellCount + itemCount * (1 + nested.cost), depth };
  }

  /** The cost of the metric that the field's `rankBy` selects, if it has one. */
  function findRunMetricCost(node: FieldNode): number | undefined {
    const argumentNode = node.arguments?.find(({ name }) => name.value === 'rankBy');
    if (!argumentNode) return undefined;
    dependsOnVariables = true;
    const metric = (valueFromASTUntyped(argumentNode.value, variableValues) as Arguments | null | undefined)?.metric;
    return typeof metric === 'string' && isRunMetric(metric) ? RUN_METRICS[metric].cost : undefined;
  }

  function readSizes(node: FieldNode, field: GraphQLField): number[] {
    return field.args
      .filter(({ name }) => SIZE_ARGUMENTS.includes(name))
      .map((argument) => {
        const argumentNode = node.arguments?.find(({ name }) => name.value === argument.name);
        dependsOnVariables ||= argumentNode?.value.kind === Kind.VARIABLE;
        const size = argumentNode && valueFromASTUntyped(argumentNode.value, variableValues);
        if (typeof size !== 'number')
          return Math.min(valueFromASTUntyped(argument.default!.literal!) as number, DEFAULT_ASSUMED_LENGTH);
        enforceLimit(limits, 'first', size, `\`${argument.name}\` of ${field.name}`);
        return Math.max(0, size);
      });
  }

  const rootType = schema.getRootType(operation.operation);
  if (!rootType) return;
  const { cost, depth } = estimateSelections(operation.selectionSet, rootType);
  enforceLimit(limits, 'depth', depth, "The query's depth");
  enforceLimit(limits, 'cost', cost, "The query's estimated cost (about the number of values that it requests)");
  if (!dependsOnVariables) acceptedOperations.add(operation);
}

function findEntry(table: FieldTable, parentType: GraphQLCompositeType, field: GraphQLField): number | undefined {
  for (const type of [parentType, ...(isObjectType(parentType) ? parentType.getInterfaces() : [])]) {
    const entry = table[type.name]?.[field.name];
    if (entry !== undefined) return entry;
  }
  return undefined;
}
