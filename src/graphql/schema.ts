import { readFileSync } from 'node:fs';
import { makeExecutableSchema } from '@graphql-tools/schema';
import {
  GraphQLNonNull,
  GraphQLScalarType,
  isIntrospectionType,
  isObjectType,
  Kind,
  parse,
  type GraphQLField,
  type GraphQLSchema,
} from 'graphql';
import { SCALAR_MATRIX_FIELD, wrapResolver } from './execution.ts';
import { bindCursorsToLists } from './list-identity.ts';
import { connectionResolvers } from './paging.ts';
import { comparisonResolvers } from './resolvers/comparison.ts';
import { corpusResolvers } from './resolvers/corpus.ts';
import { documentResolvers } from './resolvers/document.ts';
import { duplicateResolvers } from './resolvers/duplicates.ts';
import { groupingResolvers } from './resolvers/grouping.ts';
import { mutationResolvers } from './resolvers/mutation.ts';
import { termResolvers } from './resolvers/term.ts';
import { scalarResolvers } from './scalars.ts';

const SCHEMA_URL = new URL('../../schema.graphql', import.meta.url);

export const schema: GraphQLSchema = createSchema();

function createSchema(): GraphQLSchema {
  const typeDefs = parse(readFileSync(SCHEMA_URL, 'utf8'), { noLocation: true });
  const connectionNames = typeDefs.definitions
    .flatMap((definition) => (definition.kind === Kind.OBJECT_TYPE_DEFINITION ? definition.name.value : []))
    .filter((name) => name.endsWith('Connection'));
  const executableSchema = makeExecutableSchema({
    typeDefs,
    assumeValidSDL: true,
    updateResolversInPlace: true,
    resolvers: [
      scalarResolvers,
      Object.fromEntries(connectionNames.map((name) => [name, connectionResolvers])),
      corpusResolvers,
      documentResolvers,
      duplicateResolvers,
      groupingResolvers,
      termResolvers,
      comparisonResolvers,
      mutationResolvers,
    ],
  });
  bindCursorsToLists(executableSchema);
  for (const type of Object.values(executableSchema.getTypeMap())) {
    if (!isObjectType(type) || isIntrospectionType(type)) continue;
    for (const field of Object.values(type.getFields())) field.resolve = wrapResolver(field);
  }
  wrapIntrospectionResolvers(executableSchema);
  completeAsScalar(executableSchema, SCALAR_MATRIX_FIELD);
  return executableSchema;
}

/** graphql-js shares `__typename` and the introspection fields among all schemas, so the executor gets wrapped copies. */
function wrapIntrospectionResolvers(target: GraphQLSchema): void {
  const getField = target.getField.bind(target);
  const copies = new Map<GraphQLField, GraphQLField>();
  target.getField = (parentType, name) => {
    const field = getField(parentType, name);
    if (!field || !(name.startsWith('__') || parentType.name.startsWith('__'))) return field;
    return copies.getOrInsertComputed(field, () => Object.create(field, { resolve: { value: wrapResolver(field) } }));
  };
}

/**
 * Makes the executor return a matrix of integers as it is, instead of completing each value. The wrapped resolver has
 * charged it to the response budget by its declared type, which is also the one that introspection shows.
 */
function completeAsScalar(target: GraphQLSchema, coordinate: string): void {
  const [typeName, fieldName] = coordinate.split('.');
  const getField = target.getField.bind(target);
  const type = new GraphQLNonNull(new GraphQLScalarType({ name: 'Matrix' }));
  let copy: GraphQLField | undefined;
  target.getField = (parentType, name) => {
    const field = getField(parentType, name);
    if (name !== fieldName || parentType.name !== typeName) return field;
    return (copy ??= Object.create(field!, { type: { value: type } }) as GraphQLField);
  };
}
