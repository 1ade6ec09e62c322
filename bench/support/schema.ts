import { readFileSync } from 'node:fs';
import { assertObjectType, buildSchema, type GraphQLField } from 'graphql';

export type Field = GraphQLField<unknown, unknown>;

export const schema = buildSchema(readFileSync(new URL('../../schema.graphql', import.meta.url), 'utf8'));

export function getFields(type: string): Field[] {
  return Object.values(assertObjectType(schema.getType(type)).getFields());
}
