// Compares a GraphQL response with a view of the model, field by field.
import { getArgumentValues, getNamedType, getVariableValues, isLeafType, Kind, parse } from 'graphql';
import {
  toCanonicalJson,
  Matcher,
  ExpectedCursor,
  requireValidInput,
  AnyOf,
  ExpectedId,
  evaluateAll,
  ExpectedError,
} from '../reference/expectations.ts';
import { listCallCoordinates, schema, applyDefaults } from './schema.ts';

export interface Request {
  query: string;
  variables?: Record<string, any>;
  /** Set on a request with a cursor. Only the connection whose response path is `path` is checked. */
  continuation?: { path: string; coordinate: string; offset: number };
}

export class MismatchError extends Error {}

export const isNode = ({ type }: ExpectedId) => !['Term', 'Comparison', 'Revision'].includes(type);

/** The ids that a server has returned. Distinct objects must have distinct ids, and the id of a node must be stable. */
export class IdRegistry extends Map<string, ExpectedId> {
  #idsByNodeIdentity = new Map<string, string>();

  /** Returns a description of the violation, if there is one. */
  register(actual: string, id: ExpectedId) {
    if (isNode(id) && this.#idsByNodeIdentity.getOrInsert(id.identity, actual) !== actual)
      return `${id.identity} has changed its id`;
    const registeredIdentity = this.getOrInsert(actual, id).identity;
    return registeredIdentity === id.identity ? undefined : `${id.identity} has the id of ${registeredIdentity}`;
  }

  /** Deletes the ids of terms and comparisons, whose identity includes documents that a write may change. */
  deleteScopedIds() {
    for (const [actual, id] of this) if (!isNode(id)) this.delete(actual);
  }

  /** Deletes all ids but the first `size` to be registered. */
  truncate(size: number) {
    for (const [actual, { identity }] of this.entries().drop(size)) {
      this.delete(actual);
      this.#idsByNodeIdentity.delete(identity);
    }
  }
}

const NON_NEGATIVE_ARGUMENTS = ['first', 'smoothing', 'prior', 'beta'];
const isClose = (actual, expected) => Math.abs(actual - expected) <= 1e-9 * Math.max(1, Math.abs(expected));
const isWithin = (path: string, ancestorPath: string) => `${path}/`.startsWith(`${ancestorPath}/`);

function evaluateField(view, name: string, args) {
  try {
    return evaluateAll(
      () => (typeof view[name] === 'function' ? view[name](args) : view[name]),
      () =>
        requireValidInput(!NON_NEGATIVE_ARGUMENTS.some((argument) => args[argument] < 0), 'an argument is negative'),
    )[0];
  } catch (error) {
    if (error instanceof ExpectedError) return error;
    throw error;
  }
}

/**
 * Throws a `MismatchError` unless `response` matches the view `root`. Returns the schema coordinates that had a non-null
 * value, and a request for each cursor in the response.
 */
export function checkResponse(request: Request, response, root: object, ids: IdRegistry) {
  const operation: any = parse(request.query, { noLocation: true }).definitions[0];
  const { variableValues } = getVariableValues(schema, operation.variableDefinitions, request.variables ?? {});
  const errors = (response.errors ?? []).map((error) => ({ ...error, path: ['', ...(error.path ?? [])].join('/') }));
  const result = { covered: new Set<string>(), nextPages: [] as Request[] };
  const cursors = new Map<string, string>();
  const fieldStack: [field: string, args: object][] = [];

  function throwMismatch(path: string, problem: string): never {
    throw new MismatchError(
      [
        `At ${path}: ${problem}`,
        ...fieldStack.map(([field, args]) => `${field} ${JSON.stringify(args).slice(0, 2000)}`),
      ].join('\n  '),
    );
  }

  function checkFields(selections, type, view, actual, path, connection) {
    for (const node of selections) {
      if (node.kind === Kind.FIELD) {
        const key = (node.alias ?? node.name).value;
        if (node.name.value === '__typename') checkLeaf(type.name, actual?.[key] ?? type.name, path, connection);
        else checkField(node, type, view, actual?.[key], `${path}/${key}`, connection);
      } else if (node.typeCondition.name.value === type.name) {
        checkFields(node.selectionSet.selections, type, view, actual, path, connection);
      }
    }
  }

  /** `actual` is undefined if an error has propagated null to an ancestor of the value. */
  function isChecked(actual, path) {
    const connectionPath = request.continuation?.path;
    if (connectionPath && !isWithin(path, connectionPath) && !isWithin(connectionPath, path)) return false;
    return actual !== undefined || errors.some((error) => isWithin(error.path, path));
  }

  function checkField(node, type, view, actual, path, connection) {
    if (!isChecked(actual, path)) return;
    const field = type.getFields()[node.name.value];
    const coercedArgs = field.args.length > 0 ? getArgumentValues(field, node, variableValues) : {};
    const args = type.name === 'Mutation' ? coercedArgs : applyDefaults(coercedArgs, field.args);
    const expected = evaluateField(
      view,
      field.name,
      args.after ? { ...args, after: request.continuation!.offset } : args,
    );
    const error = errors.find((candidate) => candidate.path === path);
    fieldStack.push([`${type.name}.${field.name}`, args]);
    if (expected instanceof ExpectedError) {
      if (!expected.codes.includes(error?.extensions.code))
        throwMismatch(
          path,
          `expected ${expected.codes.join(' or ')} (${expected.message}), got ${JSON.stringify(error ?? actual)}`,
        );
    } else {
      if (error) throwMismatch(path, `unexpected ${error.extensions.code}: ${error.message}`);
      const after = node.arguments?.find(({ name }) => name.value === 'after');
      checkValue(
        node,
        getNamedType(field.type),
        expected,
        actual,
        path,
        after ? { path, after, coordinate: `${type.name}.${field.name}(after:)` } : connection,
      );
      if (actual != null) recordCoverage(node, type, field, coercedArgs);
    }
    fieldStack.pop();
  }

  function recordCoverage(node, type, field, args) {
    const explicitArgs = Object.fromEntries((node.arguments ?? []).map(({ name }) => [name.value, args[name.value]]));
    for (const coordinate of listCallCoordinates(type.name, field, explicitArgs)) result.covered.add(coordinate);
  }

  function checkValue(node, type, expected, value, path, connection) {
    const actual = value === null && errors.some((error) => isWithin(error.path, path)) ? undefined : value;
    const checkAgainst = (option) => checkValue(node, type, option, actual, path, connection);
    if (!isChecked(actual, path)) return;
    if (expected instanceof AnyOf) return checkAnyOf(expected.options, checkAgainst);
    if (expected instanceof Matcher) return checkAgainst(resolveMatcher(expected, actual, path));
    if (Array.isArray(expected) && actual !== null && type.name !== 'JSON') {
      if (actual && actual.length !== expected.length)
        throwMismatch(
          path,
          `expected ${expected.length} items, got ${actual.length}: ${JSON.stringify(actual).slice(0, 1000)}`,
        );
      return expected.forEach((item, index) =>
        checkValue(node, type, item, actual?.[index], `${path}/${index}`, connection),
      );
    }
    if (isLeafType(type) || expected == null) return checkLeaf(expected ?? null, actual, path, connection);
    if (actual === null) throwMismatch(path, 'expected a value, got null');
    const concrete = schema.getType(expected.__typename ?? type.name);
    checkFields(node.selectionSet.selections, concrete, expected, actual, path, connection);
  }

  function checkAnyOf([option, ...otherOptions]: unknown[], checkAgainst) {
    const [depth, pageCount, idCount] = [fieldStack.length, result.nextPages.length, ids.size];
    try {
      checkAgainst(option);
    } catch (error) {
      if (!(error instanceof MismatchError) || otherOptions.length === 0) throw error;
      [fieldStack.length, result.nextPages.length] = [depth, pageCount];
      ids.truncate(idCount);
      checkAnyOf(otherOptions, checkAgainst);
    }
  }

  function resolveMatcher(matcher: Matcher, actual, path) {
    try {
      return matcher.resolve(actual);
    } catch (error) {
      return throwMismatch(path, (error as Error).message);
    }
  }

  function checkLeaf(expected, actual, path, connection) {
    if (expected instanceof ExpectedId) {
      const problem = ids.register(actual, expected);
      if (problem) throwMismatch(path, problem);
    } else if (expected instanceof ExpectedCursor) {
      if (!actual || cursors.getOrInsert(`${connection?.path ?? path} ${expected.offset}`, actual) !== actual)
        throwMismatch(path, `expected one non-empty cursor for each item, got ${actual}`);
      if (!connection) return;
      const variables = { ...request.variables, [connection.after.value.name.value]: actual };
      result.nextPages.push({
        query: request.query,
        variables,
        continuation: { path: connection.path, coordinate: connection.coordinate, offset: expected.offset },
      });
    } else {
      const areNumbers = typeof expected === 'number' && typeof actual === 'number';
      if (
        actual === expected ||
        (areNumbers ? isClose(actual, expected) : toCanonicalJson(actual) === toCanonicalJson(expected))
      )
        return;
      throwMismatch(
        path,
        `expected ${toCanonicalJson(expected)}, got ${toCanonicalJson(actual === undefined ? errors : actual)?.slice(0, 1000)}`,
      );
    }
  }

  if (response.data === undefined) throwMismatch('the root', JSON.stringify(response.errors));
  const rootType = schema.getRootType(operation.operation);
  checkFields(operation.selectionSet.selections, rootType, root, response.data ?? undefined, '', undefined);
  return result;
}
