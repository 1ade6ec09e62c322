// What happens around every resolver: arguments are coerced once, results are charged to the response budget, and
// long-running work yields to other requests.
import {
  defaultFieldResolver,
  getNamedType,
  getNullableType,
  isLeafType,
  isListType,
  type FieldNode,
  type GraphQLField,
  type GraphQLFieldResolver,
  type GraphQLOutputType,
  type GraphQLResolveInfo,
} from 'graphql';
import type { Limits } from '../common/limits.ts';
import { runCooperatively, shouldYield } from '../services/runtime/scheduler.ts';
import { coerceArguments, type Arguments } from './arguments.ts';
import { createPendingPromise, ListThrottle } from './list-throttle.ts';
import type { Context } from './models.ts';
import { ResponseBudget } from './response-budget.ts';
import type { ResponseQueue } from './response-queue.ts';

export interface ExecutionContext extends Context {
  readonly execution: Execution;
}

type Resolver = GraphQLFieldResolver<unknown, ExecutionContext, Arguments>;
type List = ArrayLike<unknown>;

/** Scalars complete quickly, so a list of them is time-sliced only above this length. */
const MAX_UNSLICED_SCALARS = 100_000;
/** A longer list of objects is time-sliced even in a response that is still small, since its fields are yet to come. */
const MAX_UNSLICED_OBJECTS = 1000;
/** An async iterable costs several times as much for each item as an array, so a short list is sliced only on demand. */
const MAX_SHORT_LIST_LENGTH = 100;

/** The executor returns this field's value as it is. See `completeAsScalar`. */
export const SCALAR_MATRIX_FIELD = 'TermMatrix.counts';

/** The execution state of one GraphQL request. Dispose it once the response is sent. */
export class Execution implements Disposable {
  readonly budget: ResponseBudget;
  readonly signal: AbortSignal;
  /** One object for each field of the query, so that services can memoise by the identity of an argument. */
  readonly argumentsByNode: Map<FieldNode, Arguments> = new Map();
  /** Set instead of the HTTP body for a large response, which is serialised incrementally. */
  largeResult: object | undefined;
  readonly #throttle: ListThrottle;

  constructor(limits: Limits, controller: AbortController, queue: ResponseQueue) {
    this.budget = new ResponseBudget(limits, controller);
    this.signal = controller.signal;
    this.#throttle = new ListThrottle(this.budget, queue, this.signal);
  }

  /** Counts `result` as pending until it settles, then passes its value to `complete`. */
  trackPending(result: Promise<unknown>, complete: (value: unknown) => unknown): Promise<unknown> {
    this.#throttle.addPendingResolver();
    return result.then(
      (value) => {
        this.#throttle.removePendingResolver();
        return this.signal.aborted ? createPendingPromise() : complete(value);
      },
      (error: unknown) => {
        this.#throttle.removePendingResolver();
        if (this.signal.aborted) return createPendingPromise();
        this.budget.chargeError(error);
        throw error;
      },
    );
  }

  /** Returns `items`, or an async iterable over them if graphql-js must not complete them in one step. */
  throttleList(items: List, isScalarList: boolean): List | AsyncIterable<unknown> {
    if (items.length <= (this.budget.isLarge ? 1 : MAX_UNSLICED_OBJECTS)) return items;
    const isSliced = isScalarList
      ? items.length > MAX_UNSLICED_SCALARS
      : items.length > MAX_SHORT_LIST_LENGTH || this.#throttle.shouldPause() || shouldYield();
    return isSliced ? this.#throttle.iterateItems(items) : items;
  }

  [Symbol.dispose](): void {
    this.#throttle[Symbol.dispose]();
  }
}

export function wrapResolver(field: GraphQLField): Resolver {
  const resolve: Resolver = field.resolve ?? defaultFieldResolver;
  const isComputed = field.resolve !== undefined;
  const completeValue = createCompleter(field.type, String(field) === SCALAR_MATRIX_FIELD);

  function getArguments(execution: Execution, executorArguments: Arguments, info: GraphQLResolveInfo): Arguments {
    if (field.args.length === 0) return executorArguments;
    return execution.argumentsByNode.getOrInsertComputed(info.fieldNodes[0], () =>
      coerceArguments(field, executorArguments, info),
    );
  }

  return (source, executorArguments, context, info) => {
    const { execution } = context;
    try {
      execution.budget.chargeField(info.path.key as string);
      const args = getArguments(execution, executorArguments, info);
      const result =
        isComputed && shouldYield()
          ? runCooperatively(execution.signal, () => resolve(source, args, context, info))
          : resolve(source, args, context, info);
      if (result instanceof Promise) return execution.trackPending(result, (value) => completeValue(execution, value));
      return completeValue(execution, result);
    } catch (error) {
      execution.budget.chargeError(error);
      throw error;
    }
  };
}

/** Returns a function that charges a resolved value of `type`, and returns what graphql-js should complete. */
function createCompleter(
  type: GraphQLOutputType,
  isCompletedAtOnce: boolean,
): (execution: Execution, value: unknown) => unknown {
  const nullableType = getNullableType(type);
  const hasScalars = isLeafType(getNamedType(type));
  if (!isListType(nullableType)) {
    return (execution, value) => {
      if (hasScalars) execution.budget.chargeScalar(value);
      return value;
    };
  }
  const isMatrix = isListType(getNullableType(nullableType.ofType));
  return (execution, value) => {
    if (value == null) return value;
    const { budget } = execution;
    const items = value as List;
    if (!hasScalars) budget.chargeObjects(items.length);
    else if (isMatrix) for (const row of value as List[]) budget.chargeScalarList(row);
    else budget.chargeScalarList(items);
    if (isCompletedAtOnce) return value;
    return execution.throttleList(items, hasScalars && !isMatrix);
  };
}
