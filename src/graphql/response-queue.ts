// Bounds the total memory of the large responses that a server is building or sending.

export interface QueuedResponse {
  /** The fraction of the response limits that it has used. It never decreases. */
  readonly limitFraction: number;
  /** Called when another response has left the queue. */
  resume(): void;
}

/** A response may grow while those that entered the queue before it total less than this fraction of the limits. */
const MAX_PRECEDING_FRACTION = 0.25;

export class ResponseQueue {
  readonly #responses: Set<QueuedResponse> = new Set();

  /** Does nothing if the queue has `response` already. */
  add(response: QueuedResponse): void {
    this.#responses.add(response);
  }

  delete(response: QueuedResponse): void {
    if (this.#responses.delete(response)) for (const other of this.#responses) other.resume();
  }

  mustWait(response: QueuedResponse): boolean {
    let precedingFraction = 0;
    for (const other of this.#responses) {
      if (other === response) break;
      if ((precedingFraction += other.limitFraction) >= MAX_PRECEDING_FRACTION) return true;
    }
    return false;
  }
}
