// Derives an operation's variable definitions from the arguments that it passes them to.
import {
  type DocumentNode,
  getNullableType,
  getOperationAST,
  type GraphQLSchema,
  Kind,
  type OperationDefinitionNode,
  parseType,
  TypeInfo,
  visit,
  visitWithTypeInfo,
} from 'graphql';

/**
 * Returns the one operation of `document`, with a definition of each variable that it or its fragments use and that it
 * does not declare. A variable is required if any of its arguments is non-null and has no default.
 */
export function declareVariables(schema: GraphQLSchema, document: DocumentNode): OperationDefinitionNode {
  const operation = getOperationAST(document)!;
  const typeInfo = new TypeInfo(schema);
  const typesByName = new Map<string, string>();
  const visitor = visitWithTypeInfo(typeInfo, {
    Variable({ name }) {
      if (typesByName.get(name.value)?.endsWith('!')) return;
      const type = typeInfo.getInputType();
      typesByName.set(name.value, String(typeInfo.getDefaultValue() === undefined ? type : getNullableType(type)));
    },
  });
  visit(document, visitor);
  const declared = operation.variableDefinitions ?? [];
  for (const { variable } of declared) typesByName.delete(variable.name.value);
  const inferred = Array.from(
    typesByName,
    ([value, type]) =>
      ({
        kind: Kind.VARIABLE_DEFINITION,
        variable: { kind: Kind.VARIABLE, name: { kind: Kind.NAME, value } },
        type: parseType(type),
      }) as const,
  );
  return { ...operation, variableDefinitions: [...declared, ...inferred] };
}
