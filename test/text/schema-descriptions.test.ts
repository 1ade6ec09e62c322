import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { buildASTSchema, parse, validateSchema, visit } from 'graphql';

const document = parse(readFileSync(new URL('../../schema.graphql', import.meta.url), 'utf8'));

test('the schema is valid', () => {
  expect(validateSchema(buildASTSchema(document))).toEqual([]);
});

test('every type, field, argument and enum value has a description', () => {
  const definitions = [];
  visit(document, {
    enter(node) {
      if (node.kind.endsWith('Definition')) definitions.push(node);
    },
  });
  const undescribed = definitions.filter((node) => !node.description?.value.trim());

  expect(definitions.length).toBeGreaterThan(500);
  expect(undescribed.map((node) => `${node.name.value}, line ${node.loc.startToken.line}`)).toEqual([]);
});
