// Argument handling that graphql-js lacks: coercion once per request, null as the default, and range checks.
import {
  coerceInputLiteral,
  getArgumentValues,
  getNamedType,
  GraphQLID,
  isInputObjectType,
  isRequiredArgument,
  Kind,
  typeFromAST,
  TypeInfo,
  visit,
  visitWithTypeInfo,
  type DocumentNode,
  type FieldNode,
  type GraphQLField,
  type GraphQLNamedType,
  type GraphQLResolveInfo,
  type GraphQLSchema,
  type OperationDefinitionNode,
} from 'graphql';
import { createBadInputError } from '../common/errors.ts';
import { isUnsafeNumber } from '../common/lossless-json.ts';

export type Arguments = Readonly<Record<string, unknown>>;

/** The arguments that bound the length of a list. */
export const SIZE_ARGUMENTS: readonly string[] = ['first', 'size', 'maxRows', 'maxColumns'];
/** The arguments for which null is a value of its own instead of the default. */
const NULL_SENSITIVE_ARGUMENTS: readonly string[] = ['Mutation.createRun(noise:)'];

const strippedDocuments = new WeakMap<DocumentNode, DocumentNode>();
const originalFieldNodes = new WeakMap<FieldNode, FieldNode>();

/**
 * Returns a copy of the valid `document` without optional list and object literals. graphql-js coerces a field's
 * literals again for each parent object; `coerceArguments` reads them from the original node instead.
 */
export function stripCompositeArguments(schema: GraphQLSchema, document: DocumentNode): DocumentNode {
  return strippedDocuments.getOrInsertComputed(document, () => {
    const typeInfo = new TypeInfo(schema);
    const stripField = (node: FieldNode): FieldNode | undefined => {
      const definitions = typeInfo.getFieldDef()!.args;
      const kept = node.arguments?.filter(
        ({ name, value }) =>
          (value.kind !== Kind.LIST && value.kind !== Kind.OBJECT) ||
          definitions.some((definition) => definition.name === name.value && isRequiredArgument(definition)),
      );
      if (kept?.length === node.arguments?.length) return undefined;
      const stripped = { ...node, arguments: kept };
      originalFieldNodes.set(stripped, node);
      return stripped;
    };
    return visit(document, visitWithTypeInfo(typeInfo, { Argument: () => false, Field: { leave: stripField } }));
  });
}

/**
 * Returns the arguments of the field being resolved. `executorArguments` is what graphql-js made of its node. Null
 * selects an argument's default, because clients send it for an unset variable. A negative size is BAD_USER_INPUT.
 */
export function coerceArguments(
  field: GraphQLField,
  executorArguments: Record<string, unknown>,
  { fieldNodes, variableValues }: GraphQLResolveInfo,
): Arguments {
  const originalNode = originalFieldNodes.get(fieldNodes[0]);
  const values = originalNode ? getArgumentValues(field, originalNode, variableValues) : executorArguments;
  for (const argument of field.args) {
    const { name, type } = argument;
    const defaultLiteral = argument.default?.literal;
    if (values[name] === null && defaultLiteral && !NULL_SENSITIVE_ARGUMENTS.includes(String(argument)))
      values[name] = coerceInputLiteral(defaultLiteral, type);
    const value = values[name];
    if (typeof value === 'number' && value < 0 && SIZE_ARGUMENTS.includes(name))
      throw createBadInputError(`Expected ${name} to be 0 or more, but got ${value}.`);
  }
  return values;
}

/** Throws BAD_USER_INPUT for an ID given as a double past 2^53, which graphql-js accepts although it has lost digits. */
export function assertExactIds(schema: GraphQLSchema, operation: OperationDefinitionNode, variables: Arguments): void {
  function checkValue(value: unknown, type: GraphQLNamedType, variableName: string): void {
    if (type === GraphQLID && typeof value === 'number' && isUnsafeNumber(value)) {
      throw createBadInputError(
        `Expected an ID past 2^53 in $${variableName} to be a string or to have all its digits, but got ${value.toExponential()}.`,
      );
    }
    if (typeof value !== 'object' || value === null || (type !== GraphQLID && !isInputObjectType(type))) return;
    if (Array.isArray(value)) for (const item of value) checkValue(item, type, variableName);
    else if (isInputObjectType(type)) {
      for (const field of Object.values(type.getFields()))
        checkValue((value as Arguments)[field.name], getNamedType(field.type), variableName);
    }
  }
  for (const { variable, type } of operation.variableDefinitions ?? []) {
    const name = variable.name.value;
    checkValue(variables[name], getNamedType(typeFromAST(schema, type)!), name);
  }
}
