// Binds each cursor to its list: the field, the parent object and the arguments other than `first` and `after`.
import { hash } from 'node:crypto';
import { isObjectType, type GraphQLObjectType, type GraphQLSchema } from 'graphql';
import { toCanonicalJson } from '../services/json.ts';
import type { Arguments } from './arguments.ts';
import type { ContingencyCell, DuplicateSet } from './models.ts';
import { createInvalidCursorError, CURSOR_SEPARATOR, type BoundConnection, type Connection } from './paging.ts';

type GetValue = (source: unknown) => unknown;

const LIST_ID_LENGTH = 12;

/** All parents of a field receive the same arguments object, which may contain a large filter. */
const argumentDigests = new WeakMap<Arguments, string>();

/** Wraps the resolver of every field that takes `after`. Call it before `wrapResolver` is applied. */
export function bindCursorsToLists(schema: GraphQLSchema): void {
  for (const type of Object.values(schema.getTypeMap()).filter(isObjectType)) {
    for (const field of Object.values(type.getFields())) {
      const { resolve } = field;
      if (!resolve || !field.args.some(({ name }) => name === 'after')) continue;
      const getParentId = createIdGetter(schema, type);
      field.resolve = async (source, args: Arguments, context, info): Promise<BoundConnection<unknown> | null> => {
        let listId: string | undefined;
        const getListId = (): string =>
          (listId ??= computeDigest([String(field), getParentId(source), getArgumentDigest(args)]));
        if (typeof args.after === 'string' && !args.after.startsWith(getListId() + CURSOR_SEPARATOR))
          throw createInvalidCursorError(args.after);
        const page = (await resolve(source, args, context, info)) as Connection<unknown> | null;
        return page && { ...page, getListId };
      };
    }
  }
}

/** Ids include the corpus, and are the same on every server and after a restart. */
function createIdGetter(schema: GraphQLSchema, type: GraphQLObjectType): GetValue {
  const getResolver = (typeName: string, fieldName: string): GetValue =>
    (schema.getType(typeName) as GraphQLObjectType).getFields()[fieldName].resolve as GetValue;
  if (type === schema.getQueryType()) return () => null;
  if (type.name === 'DuplicateSet') {
    const getCorpusId = getResolver('Corpus', 'id');
    return (set) => {
      const { view, threshold, positions } = set as DuplicateSet;
      return [getCorpusId(view), threshold, positions[0]];
    };
  }
  if (type.name !== 'ContingencyCell') return getResolver(type.name, 'id');
  const getComparisonId = getResolver('Comparison', 'id');
  const getGroupId = getResolver('Group', 'id');
  const groupGetters = [getResolver(type.name, 'reference'), getResolver(type.name, 'candidate')];
  return (cell) => [
    getComparisonId((cell as ContingencyCell).comparison),
    ...groupGetters.map((getGroup) => getGroupId(getGroup(cell))),
  ];
}

function getArgumentDigest(args: Arguments): string {
  return argumentDigests.getOrInsertComputed(args, () => {
    const entries = Object.entries(args).filter(
      ([name, value]) => name !== 'first' && name !== 'after' && value != null,
    );
    return computeDigest(Object.fromEntries(entries));
  });
}

function computeDigest(value: unknown): string {
  return hash('sha256', toCanonicalJson(value), 'base64url').slice(0, LIST_ID_LENGTH);
}
