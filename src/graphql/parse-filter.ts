import { coerceInputValue, validateInputValue, type GraphQLInputObjectType } from 'graphql';
import { createBadInputError } from '../common/errors.ts';
import { parseJsonLosslessly } from '../common/lossless-json.ts';
import type { DocumentFilter } from '../services/documents/document-filter.ts';
import { schema } from './schema.ts';

/** Parses the `where` parameter of a URL, with the rules of a `DocumentFilter` variable. */
export function parseFilter(json: string | undefined): DocumentFilter | undefined {
  if (json === undefined) return undefined;
  const type = schema.getType('DocumentFilter') as GraphQLInputObjectType;
  try {
    const value = parseJsonLosslessly(json);
    validateInputValue(value, type, (error) => {
      throw error;
    });
    return coerceInputValue(value, type) as DocumentFilter;
  } catch (error) {
    throw createBadInputError(`Expected \`where\` to be a DocumentFilter in JSON. ${(error as Error).message}`);
  }
}
