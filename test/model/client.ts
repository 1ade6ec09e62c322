// A GraphQL client that is bound to one corpus.
import { getNamedType, isLeafType } from 'graphql';
import type { TestServer } from '../support/server.ts';
import { schema } from './schema.ts';

/** Returns the text of a mutation that has a variable for each of its arguments. */
export function buildMutation(name: string, selection = '__typename') {
  const { args, type } = schema.getMutationType()!.getFields()[name];
  const variables = args.map((argument) => `$${argument.name}: ${String(argument.type)}`).join(', ');
  const argumentList = args.map((argument) => `${argument.name}: $${argument.name}`).join(', ');
  return `mutation (${variables}) { ${name}(${argumentList}) ${isLeafType(getNamedType(type)) ? '' : `{ ${selection} }`} }`;
}

const buildQuery = (selection: string) => `query ($name: String!) { corpus(name: $name) { ${selection} } }`;

function getFirstError({ errors }: { errors?: any[] }) {
  return { code: errors?.[0].extensions.code, message: errors?.[0].message };
}

/** `name` is the default for the `corpus` and `name` arguments of a mutation. */
export function createCorpusClient(server: TestServer, name: string) {
  return {
    name,
    write: async (mutation: string, args: object, selection?: string) =>
      (await server.graphql(buildMutation(mutation, selection), { corpus: name, name, ...args }))[mutation],
    read: async (selection: string) => (await server.graphql(buildQuery(selection), { name })).corpus,
    writeError: async (mutation: string, args: object) =>
      getFirstError(await server.request(buildMutation(mutation), { corpus: name, name, ...args })),
    readError: async (selection: string) => getFirstError(await server.request(buildQuery(selection), { name })),
  };
}

let corpusCount = 0;

export async function createTestCorpus(server: TestServer, documents: object[] = [], name = `corpus-${corpusCount++}`) {
  const corpus = createCorpusClient(server, name);
  await corpus.write('createCorpus', {});
  await corpus.write('addDocuments', { documents });
  return corpus;
}

export const buildDocument = (key: string, text: string, ...names: string[]) => ({ key, text, labels: [{ names }] });
