// Logs and Prometheus metrics. Neither contains tokens, queries or document text.
import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Request } from 'express';
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Runtime } from '../services/runtime/runtime.ts';

export interface Monitor {
  readonly registry: Registry;
  /** Logs and measures the request when it ends. Returns the request id. */
  readonly trackRequest: (request: IncomingMessage, response: ServerResponse, path: string, route?: string) => string;
}

export function createMonitor({ database, cache, countEngine, workingMemory, log }: Runtime): Monitor {
  const registry = new Registry();
  const registers = [registry];
  let inFlight = 0;
  collectDefaultMetrics({ register: registry });
  const durations = new Histogram({
    name: 'corpuscope_request_duration_seconds',
    help: 'Time from the start of a request to the end of its response.',
    labelNames: ['route', 'status'],
    buckets: [0.005, 0.025, 0.1, 0.25, 1, 5, 30, 120],
    registers,
  });
  const registerGauge = (name: string, help: string, getValue: () => number | Promise<number>): void => {
    new Gauge({
      name,
      help,
      registers,
      async collect() {
        this.set(await getValue());
      },
    });
  };
  registerGauge('corpuscope_requests_in_flight', 'Requests in progress, including this one.', () => inFlight);
  registerGauge('corpuscope_cache_bytes', 'Bytes in the cache of counts.', () => cache.bytes);
  registerGauge(
    'corpuscope_duckdb_memory_bytes',
    'Bytes of memory that DuckDB uses.',
    async () => (await countEngine.getMemoryUsage()).memoryBytes,
  );
  registerGauge(
    'corpuscope_duckdb_spilled_bytes',
    'Bytes that DuckDB has spilled to disk.',
    async () => (await countEngine.getMemoryUsage()).spilledBytes,
  );
  registerGauge(
    'corpuscope_working_memory_bytes',
    'Bytes of count tables that requests hold.',
    () => workingMemory.bytes,
  );
  const registerCounter = (name: string, help: string, getValue: () => number): void => {
    new Counter({
      name,
      help,
      registers,
      collect() {
        this.reset();
        this.inc(getValue());
      },
    });
  };
  registerCounter(
    'corpuscope_sql_statements_total',
    'SQL statements that the database has executed.',
    () => database.statementCount,
  );
  registerCounter(
    'corpuscope_unretained_tables_total',
    'Tables that did not fit the working memory.',
    () => workingMemory.unretainedCount,
  );
  registerCounter(
    'corpuscope_duckdb_counts_total',
    'Counts that DuckDB has started.',
    () => countEngine.duckDbCountTotal,
  );

  function trackRequest(request: IncomingMessage, response: ServerResponse, path: string, route?: string): string {
    const startTime = performance.now();
    const headerId = request.headers['x-request-id'];
    const id = typeof headerId === 'string' && /^[\w.-]{1,64}$/.test(headerId) ? headerId : randomUUID();
    const { method } = request;
    response.setHeader('X-Request-Id', id);
    inFlight++;
    response.on('close', () => {
      inFlight--;
      const ms = performance.now() - startTime;
      // 499 is nginx's status for a client that disconnects before the response ends.
      const status = response.writableFinished ? response.statusCode : 499;
      durations.observe({ route: route ?? (request as Request).route?.path ?? 'other', status }, ms / 1000);
      log.info({ id, method, path, status, ms: Math.round(ms * 10) / 10 }, 'request');
    });
    return id;
  }
  return { registry, trackRequest };
}
