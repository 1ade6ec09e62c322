import { createLimitError, type Limits } from '../common/limits.ts';

/** A scalar in a list, such as a token, needs much less memory than a field does. */
const SCALAR_ITEM_WEIGHT = 0.25;
/** An invalid argument fails once for each parent object, and each error has a path, a location and a stack trace. */
const MAX_ERRORS = 1000;
const SMALL_RESPONSE_VALUES = 10_000;
/** `JSON.stringify` takes about 20 ms for this many, and is four times as fast as incremental serialisation. */
const MAX_UNSTREAMED_VALUES = 100_000;
const SMALL_RESPONSE_CHARACTERS = 2 ** 22;
const ADVICE = 'Request fewer fields or smaller pages.';

/** Measures a response while it is built, and aborts the request when it exceeds MAX_COST or MAX_ANSWER_TEXT. */
export class ResponseBudget {
  readonly #limits: Limits;
  readonly #controller: AbortController;
  /** The same metadata object can occur many times in a response. */
  #jsonLengths: WeakMap<object, number> | undefined;
  #valueCount: number = 0;
  #characterCount: number = 0;
  #errorCount: number = 0;

  constructor(limits: Limits, controller: AbortController) {
    this.#limits = limits;
    this.#controller = controller;
  }

  /** Whether the response is too large to complete in one time slice. */
  get isLarge(): boolean {
    return this.#valueCount > SMALL_RESPONSE_VALUES || this.#characterCount > SMALL_RESPONSE_CHARACTERS;
  }

  /** Whether the response is too large to serialise in one step. */
  get needsStreaming(): boolean {
    return this.#valueCount > MAX_UNSTREAMED_VALUES || this.#characterCount > SMALL_RESPONSE_CHARACTERS;
  }

  /** The fraction that the response has used of the limit that it is closer to. */
  get limitFraction(): number {
    return Math.max(this.#valueCount / this.#limits.cost, this.#characterCount / this.#limits.responseCharacters);
  }

  /** `responseKey` is the field's alias or name. */
  chargeField(responseKey: string): void {
    this.#charge(1, responseKey.length);
  }

  chargeObjects(count: number): void {
    this.#charge(count, 0);
  }

  chargeScalar(value: unknown): void {
    this.#charge(0, this.#countCharacters(value));
  }

  chargeScalarList(items: ArrayLike<unknown>): void {
    let characterCount = 0;
    for (let index = 0; index < items.length; index++) characterCount += this.#countCharacters(items[index]);
    this.#charge(items.length * SCALAR_ITEM_WEIGHT, characterCount);
  }

  /** After too many field errors, the request fails with the latest one. */
  chargeError(error: unknown): void {
    if (++this.#errorCount > MAX_ERRORS) this.#controller.abort(error);
  }

  #countCharacters(value: unknown): number {
    if (typeof value === 'string') return value.length;
    if (typeof value !== 'object' || value === null) return 0;
    return (this.#jsonLengths ??= new WeakMap()).getOrInsertComputed(value, () => JSON.stringify(value).length);
  }

  #charge(valueCount: number, characterCount: number): void {
    if ((this.#valueCount += valueCount) > this.#limits.cost)
      this.#abort('cost', 'The number of values in the response');
    if ((this.#characterCount += characterCount) > this.#limits.responseCharacters)
      this.#abort('responseCharacters', 'The number of characters in the response');
  }

  #abort(limit: keyof Limits, subject: string): never {
    const { signal } = this.#controller;
    if (!signal.aborted) this.#controller.abort(createLimitError(this.#limits, limit, subject, ADVICE));
    throw signal.reason;
  }
}
