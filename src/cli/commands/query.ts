import { readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { toFileError } from '../../files/file-error.ts';
import { connectToServer, type ConnectOptions } from '../connect.ts';
import { printJson, printToStderr } from '../terminal.ts';

export async function runQuery(source: string, options: ConnectOptions & { variables?: object }): Promise<void> {
  const query = await readQuery(source);
  await using connection = await connectToServer(options);
  const response = await connection.client.request(query, options.variables);
  printJson(response);
  if (!response.errors?.length) return;
  printToStderr(`error: ${response.errors[0].message}`);
  process.exitCode = 1;
}

/** Every GraphQL document contains a brace, so `source` is never mistaken for a file name. */
async function readQuery(source: string): Promise<string> {
  if (source === '-') return text(process.stdin);
  if (source.includes('{') || !/\.(graphql|gql)$/.test(source)) return source;
  return readFile(source, 'utf8').catch((error: unknown) =>
    Promise.reject(toFileError(`Cannot read ${source}`, error)),
  );
}
