import { isIntrospectionType, isObjectType, parse, TypeInfo, visit, visitWithTypeInfo } from 'graphql';
import { getFields, schema } from '../support/schema.ts';
import type { Case } from './fixture.ts';

/** The fields of schema.graphql, and the commands in the text of `--help`, that no case reaches. */
export function findUntimed(cases: Case[], help: string): string[] {
  const coveredNames = new Set(cases.map(({ name }) => name.split(/[ ,]/, 2).join(' ')));
  const types = new TypeInfo(schema);
  const visitor = visitWithTypeInfo(types, {
    Field: ({ name }) => void coveredNames.add(`${types.getParentType()?.name}.${name.value}`),
  });
  for (const { query } of cases) if (query) visit(parse(query), visitor);

  const fields = Object.values(schema.getTypeMap())
    .filter((type) => isObjectType(type) && !isIntrospectionType(type))
    .flatMap((type) => getFields(type.name).map(({ name }) => `${type.name}.${name}`));
  const commands = Array.from(help.matchAll(/^ {2}(?!help\b)([a-z][\w-]*)/gm), ([, name]) => `corpuscope ${name}`);
  return [...fields, ...commands].filter((name) => !coveredNames.has(name));
}
