import { GraphQLScalarType, Kind, type ValueNode } from 'graphql';
import { parseNumberLosslessly, toLosslessJsonValue } from '../common/lossless-json.ts';

type Variables = Readonly<Record<string, unknown>> | null | undefined;

export const scalarResolvers: Readonly<Record<string, GraphQLScalarType>> = {
  JSON: new GraphQLScalarType({
    name: 'JSON',
    coerceOutputValue: toLosslessJsonValue,
    // `coerceInputLiteral` would receive variables converted to literals, where the Float 1.7e18 and the ID "7" both
    // look like integers. `parseLiteral` receives their values.
    parseValue: (value) => value,
    parseLiteral: parseJsonLiteral,
  }),
  DateTime: new GraphQLScalarType({ name: 'DateTime', coerceOutputValue: (date) => (date as Date).toISOString() }),
};

/** A variable that was not provided is omitted from an object, and null in a list. */
function parseJsonLiteral(node: ValueNode, variables: Variables): unknown {
  switch (node.kind) {
    case Kind.VARIABLE:
      return variables?.[node.name.value];
    case Kind.NULL:
      return null;
    case Kind.INT:
    case Kind.FLOAT:
      return parseNumberLosslessly(node.value);
    case Kind.LIST:
      return node.values.map((item) => parseJsonLiteral(item, variables) ?? null);
    case Kind.OBJECT: {
      const entries = node.fields.map(({ name, value }) => [name.value, parseJsonLiteral(value, variables)]);
      return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    }
    default:
      return node.value;
  }
}
