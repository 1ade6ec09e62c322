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
  substituteExecutedFields(executableSchema);
  return executableSchema;
}

/**
 * Gives the executor modified copies of two kinds of field. `__typename` and the introspection fields, which graphql-js
 * shares among all schemas, get wrapped resolvers. The matrix of integers gets a scalar type, so that its values are not
 * completed one by one: its resolver has charged it by its declared type, which is also the one that introspection shows.
 */
function substituteExecutedFields(target: GraphQLSchema): void {
  const [matrixTypeName, matrixFieldName] = SCALAR_MATRIX_FIELD.split('.');
  const matrixType = new GraphQLNonNull(new GraphQLScalarType({ name: 'Matrix' }));
  const getField = target.getField.bind(target);
  const copies = new Map<GraphQLField, GraphQLField>();
  target.getField = (parentType, name) => {
    const field = getField(parentType, name);
    const isMatrix = name === matrixFieldName && parentType.name === matrixTypeName;
    if (!field || !(isMatrix || name.startsWith('__') || parentType.name.startsWith('__'))) return field;
    return copies.getOrInsertComputed(field, () =>
      Object.create(field, isMatrix ? { type: { value: matrixType } } : { resolve: { value: wrapResolver(field) } }),
    );
  };
}
