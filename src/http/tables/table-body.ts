// A request body of a header line and one JSON record on each further line, as a `Table`.
import { open, unlink } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { checkDecompressedSize } from '../../common/decompression.ts';
import { attachLineNumber, createBadInputError } from '../../common/errors.ts';
import { createInput, type Input } from '../../files/input.ts';
import { applyClassNames } from '../../files/parquet-values.ts';
import { parsePythonJson } from '../../files/python-json.ts';
import { createRecordTable, type NumberedValue } from '../../files/records.ts';
import { EmptyTableError, isObject, readFirstItem, type ReadOptions, type Table } from '../../files/table.ts';
import { mapLines } from '../../files/text.ts';
import type { RequestContext } from '../../services/runtime/request-context.ts';
import { readChunks } from '../body.ts';
import { parseLine } from '../ndjson-schemas.ts';

/** A column's type in Hugging Face's `datasets`, as far as it names class labels. */
const featureSchema: z.ZodType<NonNullable<Parameters<typeof applyClassNames>[1]>> = z.lazy(() =>
  z.union([
    z.tuple([featureSchema]),
    z.object({
      _type: z.string().optional().catch(undefined),
      names: z.array(z.string()).optional().catch(undefined),
      feature: featureSchema.optional().catch(undefined),
    }),
  ]),
);

export const tableFields = {
  features: z.record(z.string(), featureSchema).optional(),
  labelSeparator: z.union([z.string().min(1), z.literal(false)]).optional(),
  oneHot: z.array(z.strictObject({ scheme: z.string(), columns: z.array(z.string()) })).optional(),
};

type TableOptions = Omit<ReadOptions, 'limits'> & { features?: z.output<typeof tableFields.features> };

/** The rules read a table more than once, so the body is first copied to a temporary file. */
export class TableBody implements AsyncDisposable {
  readonly #context: RequestContext;
  readonly #input: Input;
  readonly #cleanup: AsyncDisposable;
  /** The line of the row that an error of the files layer has located. */
  #errorLine: number | undefined;

  private constructor(context: RequestContext, input: Input, cleanup: AsyncDisposable) {
    this.#context = context;
    this.#input = input;
    this.#cleanup = cleanup;
  }

  static async receive(context: RequestContext, request: IncomingMessage): Promise<TableBody> {
    const path = join(tmpdir(), `corpuscope-${crypto.randomUUID()}`);
    await using cleanup = new AsyncDisposableStack();
    const file = cleanup.use(await open(path, 'wx+', 0o600));
    await unlink(path);
    let size = 0;
    for await (const chunk of readChunks(request, context.limits)) {
      checkDecompressedSize('the body', (size += chunk.length), context.limits);
      await file.appendFile(chunk);
    }
    const input = createInput('The body', size, (buffer, position) => file.read(buffer, { position }));
    return new TableBody(context, input, cleanup.move());
  }

  async readHeader<Schema extends z.ZodType>(schema: Schema): Promise<z.output<Schema>> {
    const [header] = (await readFirstItem(this.#readLines())) ?? [];
    if (header?.number !== 1) throw createBadInputError('Expected a header in the first line of the body.');
    return parseLine(schema, { value: header.value, line: 1, byteLength: 0 });
  }

  /** Calls `task` with the records as a table called `name`, or with `undefined` if there are none. */
  async useTable<Result>(
    name: string,
    { features = {}, ...options }: TableOptions,
    task: (table: Table | undefined) => Promise<Result>,
  ): Promise<Result> {
    const readRecords = (): AsyncIterable<NumberedValue[]> => this.#readRecords(features);
    const table = await createRecordTable(
      name,
      'JSON',
      { ...options, limits: this.#context.limits },
      readRecords,
    ).catch((error: unknown) => (error instanceof EmptyTableError ? undefined : Promise.reject(error)));
    // An error gives its row as `line`, as on the other routes, so that a client can report its own index.
    if (table) table.locateRow = (line) => ((this.#errorLine = line), name);
    try {
      return await task(table);
    } catch (error) {
      throw attachLineNumber(error, this.#errorLine);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#cleanup[Symbol.asyncDispose]();
  }

  async *#readRecords(features: NonNullable<TableOptions['features']>): AsyncGenerator<NumberedValue[]> {
    const classColumns = Object.entries(features).filter(([, feature]) => applyClassNames(-1, feature) === null);
    for await (const lines of this.#readLines()) {
      this.#context.signal.throwIfAborted();
      const records = lines[0].number === 1 ? lines.slice(1) : lines;
      for (const [name, feature] of classColumns) {
        for (const { value } of records) {
          if (isObject(value) && Object.hasOwn(value, name)) value[name] = applyClassNames(value[name], feature);
        }
      }
      yield records;
    }
  }

  #readLines(): AsyncGenerator<NumberedValue[]> {
    return mapLines(this.#input, { limits: this.#context.limits }, (line, number) => {
      try {
        return { number, value: parsePythonJson(line) };
      } catch (error) {
        const isInvalid = (error as Error).name === 'SyntaxError';
        throw attachLineNumber(
          isInvalid ? createBadInputError(`The body is not valid JSON: ${(error as Error).message}.`) : error,
          number,
        );
      }
    });
  }
}
