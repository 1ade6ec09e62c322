import { readFileSync } from 'node:fs';
import {
  buildSchema,
  getNamedType,
  getNullableType,
  coerceInputLiteral,
  isEnumType,
  isInputObjectType,
  isLeafType,
  isObjectType,
} from 'graphql';

export const schema = buildSchema(readFileSync(new URL('../../schema.graphql', import.meta.url), 'utf8'));

export const objectTypes = Object.values(schema.getTypeMap())
  .filter((type) => isObjectType(type))
  .filter(({ name }) => !name.startsWith('__'));

export const isLeaf = (field) => isLeafType(getNamedType(field.type));

/** Returns the coordinates of all input fields and enum values that are reachable from an input type. */
function listTypeCoordinates(wrappedType): string[] {
  const type = getNamedType(wrappedType);
  if (isEnumType(type)) return type.getValues().map(({ name }) => `${type.name}.${name}`);
  if (!isInputObjectType(type)) return [];
  return Object.values(type.getFields()).flatMap((field) => [
    `${type.name}.${field.name}`,
    ...listTypeCoordinates(field.type),
  ]);
}

/** Every field, with the schema coordinates that calls of it can cover. */
export const FIELDS = objectTypes.flatMap((type) =>
  Object.values(type.getFields()).map((field) => {
    const fieldCoordinate = `${type.name}.${field.name}`;
    const argumentCoordinates = field.args.flatMap(({ name, type: input }) => [
      `${fieldCoordinate}(${name}:)`,
      ...listTypeCoordinates(input),
    ]);
    return { type, field, coordinates: [fieldCoordinate, ...argumentCoordinates] };
  }),
);

/** Every field, argument, input field and enum value. */
export const COORDINATES = [...new Set(FIELDS.flatMap(({ coordinates }) => coordinates))];

/** In a query, null is equivalent to omission. `definitions` are a field's arguments or an input type's fields. */
export function applyDefaults(values: object, definitions: readonly any[]) {
  return Object.fromEntries(
    definitions.map(({ name, type, default: defaultInput }) => {
      const value = values[name] ?? (defaultInput && coerceInputLiteral(defaultInput.literal, type));
      const input = getNullableType(type);
      return [name, value && isInputObjectType(input) ? applyDefaults(value, Object.values(input.getFields())) : value];
    }),
  );
}

/** Returns the coordinates of the input fields and enum values that `value` uses. */
function listValueCoordinates(value, wrappedType): string[] {
  const type = getNamedType(wrappedType)!;
  if (value == null) return [];
  if (isEnumType(type)) return [`${type.name}.${value}`];
  if (!isInputObjectType(type)) return [];
  if (Array.isArray(value)) return value.flatMap((item) => listValueCoordinates(item, type));
  return Object.entries(value).flatMap(([name, part]) =>
    part == null ? [] : [`${type.name}.${name}`, ...listValueCoordinates(part, type.getFields()[name].type)],
  );
}

/** Returns the coordinates that a call of `field` with `args` covers. */
export function listCallCoordinates(typeName: string, field, args: object) {
  return [
    `${typeName}.${field.name}`,
    ...field.args.flatMap(({ name, type }) =>
      args[name] == null ? [] : [`${typeName}.${field.name}(${name}:)`, ...listValueCoordinates(args[name], type)],
    ),
  ];
}
