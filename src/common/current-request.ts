import { AsyncLocalStorage } from 'node:async_hooks';

/** The HTTP request that the running code works for. Log lines carry its id, and shared resources are divided by it. */
export const currentRequest: AsyncLocalStorage<{ readonly id: string }> = new AsyncLocalStorage();
